import { dump } from 'js-yaml';
import type { JobManifests } from '@/model/api/detail';
import type { Change } from '@/model/api/actions';
import { firstLine } from '@/model/errors';
import { record, type Json } from '@/model/objects/fields';
import { resourcePath } from '@/model/resources';
import type { KubeClient } from '../kube/client';
import type { Cluster } from '../source/source';

type Address = Pick<Change, 'apiVersion' | 'kind' | 'namespace' | 'name' | 'uid'>;

const toYaml = (value: unknown) => dump(value, { lineWidth: -1, noRefs: true });

/** Whole objects, read with the user's own rights. */
export async function manifestsOf(
  addresses: readonly Address[],
  cluster: Cluster,
  client: KubeClient,
): Promise<JobManifests> {
  const manifests = addresses.map(async (address) => {
    const { kind, name, namespace, uid } = address;
    try {
      const type = await cluster.typeOf(address);
      const whole = type && (await client.get<Json>(resourcePath(type, namespace, name)));
      const { managedFields, ...metadata } = record(whole?.metadata);
      if (metadata.uid !== uid) throw new Error('It has been deleted or replaced.');
      return {
        kind,
        name,
        yaml: toYaml({ ...whole, metadata }),
        managedFieldsYaml: managedFields ? toYaml({ managedFields }) : null,
        problem: null,
      };
    } catch (error) {
      return { kind, name, yaml: null, managedFieldsYaml: null, problem: firstLine(error) };
    }
  });
  return { manifests: await Promise.all(manifests) };
}
