import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CORE_SCHEMA, load } from 'js-yaml';
import { firstLine } from '@/model/errors';
import { KUEUE_GROUP } from '@/model/names';
import type { KubeClient } from '@/server/kube/client';
import { SandboxError } from '../error';
import { pluralOf } from '../paths';
import { until } from '../poll';
import type { KueueVersion } from './versions';

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

interface Crd {
  metadata: { name: string };
  spec: { names: { plural: string; kind: string }; versions: { name: string }[] };
}

const open = (properties: object = {}) => ({
  type: 'object',
  'x-kubernetes-preserve-unknown-fields': true,
  properties,
});

const listKeyedBy = (key: string) => ({
  type: 'array',
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
  items: { ...open({ [key]: { type: 'string' } }), required: [key] },
});

/** A CRD that keeps any field, with a status subresource whose conditions several writers can share. */
export function openCrd(
  apiVersion: string,
  kind: string,
  scope: 'Namespaced' | 'Cluster',
  spec: object = {},
) {
  const [group, version = ''] = apiVersion.split('/');
  const plural = pluralOf(kind);
  const status = open({ conditions: listKeyedBy('type'), admissionChecks: listKeyedBy('name') });
  const schema = { openAPIV3Schema: open({ spec: open(spec), status }) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

function minimalCrds(): Crd[] {
  const apiVersion = `${KUEUE_GROUP}/v1beta2`;
  const stopPolicy = { type: 'string', default: 'None' };
  return [
    openCrd(apiVersion, 'Workload', 'Namespaced', { active: { type: 'boolean', default: true } }),
    openCrd(apiVersion, 'LocalQueue', 'Namespaced', { stopPolicy }),
    openCrd(apiVersion, 'ClusterQueue', 'Cluster', {
      stopPolicy,
      queueingStrategy: { type: 'string', default: 'BestEffortFIFO' },
    }),
    ...['Cohort', 'ResourceFlavor', 'AdmissionCheck', 'WorkloadPriorityClass'].map((kind) =>
      openCrd(apiVersion, kind, 'Cluster'),
    ),
  ];
}

export async function readCrds(folder: string): Promise<Crd[]> {
  try {
    const files = (await readdir(folder)).filter((file) => /\.ya?ml$/.test(file));
    if (files.length === 0) throw new Error('it has no YAML files');
    return await Promise.all(
      files.map(
        async (file) => load(await readFile(join(folder, file), 'utf8'), { schema: CORE_SCHEMA }) as Crd,
      ),
    );
  } catch (error) {
    throw new SandboxError(`Cannot read the CRDs in ${folder}: ${firstLine(error)}`);
  }
}

/** Returns once `apiVersion` serves them all. */
export async function installCrds(client: KubeClient, crds: Crd[], apiVersion: string): Promise<void> {
  const query = { fieldManager: 'sandbox', force: true };
  await Promise.all(
    crds.map((crd) => client.patch(`${CRDS_PATH}/${crd.metadata.name}`, 'apply', crd, { query })),
  );
  await until(`the CRDs of ${apiVersion}`, async () => {
    const root = `/apis/${apiVersion}`;
    const { resources } = await client.get<{ resources: { name: string }[] }>(root);
    const served = crds.filter(({ spec }) => resources.some(({ name }) => name === spec.names.plural));
    await Promise.all(served.map(({ spec }) => client.get(`${root}/${spec.names.plural}`)));
    return served.length === crds.length;
  });
}

/** Installs the CRDs in `folder`, or our minimal ones, and returns the newest version that they serve. */
export async function installKueueCrds(client: KubeClient, folder?: string): Promise<KueueVersion> {
  const crds = folder ? await readCrds(folder) : minimalCrds();
  const version = crds.some(({ spec }) => spec.versions.some(({ name }) => name === 'v1beta2'))
    ? 'v1beta2'
    : 'v1beta1';
  await installCrds(client, crds, `${KUEUE_GROUP}/${version}`);
  return version;
}
