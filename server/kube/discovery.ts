import { KUEUE_GROUP } from '@/model/names';
import { KNOWN_KINDS, apiGroup, apiRoot, type ResourceType } from '@/model/resources';
import type { KubeClient } from './client';
import { ignoreNotFound } from './kube-error';

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

async function typesIn(client: KubeClient, apiVersion: string): Promise<ResourceType[]> {
  const list = await client.get<ResourceList>(apiRoot(apiVersion)).catch(ignoreNotFound);
  return (list?.resources ?? [])
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced }) => ({ apiVersion, kind, plural: name, namespaced }));
}

/** Each of Kueue's kinds at the newest version that is served. Empty without Kueue. */
export async function discoverKueue(client: KubeClient): Promise<ResourceType[]> {
  const served = await Promise.all(
    ['v1beta2', 'v1beta1'].map((version) => typesIn(client, `${KUEUE_GROUP}/${version}`)),
  );
  return Object.keys(KNOWN_KINDS).flatMap((kind) => served.flat().find((type) => type.kind === kind) ?? []);
}

/** An owner reference may name a version that is no longer served, so the group's other versions are tried too. */
export async function discoverKind(
  client: KubeClient,
  { apiVersion, kind }: { apiVersion: string; kind: string },
): Promise<ResourceType | undefined> {
  const findIn = async (version: string) =>
    (await typesIn(client, version)).find((type) => type.kind === kind);
  const named = await findIn(apiVersion);
  if (named || !apiGroup(apiVersion)) return named;
  const group = await client
    .get<{ versions: { groupVersion: string }[] }>(`/apis/${encodeURIComponent(apiGroup(apiVersion))}`)
    .catch(ignoreNotFound);
  const others = await Promise.all((group?.versions ?? []).map(({ groupVersion }) => findIn(groupVersion)));
  return others.find(Boolean);
}

interface GroupList {
  groups?: { name: string; versions: { groupVersion: string }[] }[];
}

/** Those of the kinds that are served, each at the version that the server prefers. One request per served version. */
export async function discoverKinds(
  client: KubeClient,
  wanted: readonly { group: string; kind: string }[],
): Promise<ResourceType[]> {
  const { groups = [] } = await client.get<GroupList>('/apis');
  const versions = [{ name: '', versions: [{ groupVersion: 'v1' }] }, ...groups]
    .filter(({ name }) => wanted.some(({ group }) => group === name))
    .flatMap((group) => group.versions);
  // An aggregated API that is down must not hide the others.
  const served = await Promise.all(
    versions.map(({ groupVersion }) => typesIn(client, groupVersion).catch(() => [])),
  );
  const types = served.flat();
  return wanted.flatMap(
    ({ group, kind }) =>
      types.find((type) => type.kind === kind && apiGroup(type.apiVersion) === group) ?? [],
  );
}
