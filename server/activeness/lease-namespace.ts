import { metadataOnly, type KubeClient } from '../kube/client';

/** On the chart's ClusterRole, which only an administrator can make. Any tenant could make a Lease of our name. */
const LEASE_NAMESPACE_LABEL = 'gatehouse.dev/lease-namespace';
export const DEFAULT_LEASE_NAMESPACE = 'kube-system';
const TIMEOUT_MS = 3000;

interface ClusterRoles {
  items?: { metadata: { labels?: Record<string, string> } }[];
}

/** Where the controller for the whole cluster keeps its Lease: where the chart says, for one who may ask. */
export async function findLeaseNamespace(client: KubeClient): Promise<string> {
  const roles = await client
    .get<ClusterRoles>('/apis/rbac.authorization.k8s.io/v1/clusterroles', {
      query: { labelSelector: LEASE_NAMESPACE_LABEL, resourceVersion: '0' },
      accept: metadataOnly('list'),
      idleMs: TIMEOUT_MS,
    })
    .catch(() => undefined);
  return roles?.items?.[0]?.metadata.labels?.[LEASE_NAMESPACE_LABEL] ?? DEFAULT_LEASE_NAMESPACE;
}
