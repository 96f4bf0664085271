import type { QueuePosition } from '@/model/api/detail';
import { liveWorkload } from '@/model/join/subject';
import { at, integer, records, type Json } from '@/model/objects/fields';
import { resourcePath } from '@/model/resources';
import type { Judged } from '@/model/verdict/judge';
import { estimatePosition } from '@/model/views/queue-order';
import type { KubeClient } from '../kube/client';

/** An aggregated API, which may be down. */
const VISIBILITY_TIMEOUT_MS = 1500;
const VISIBILITY_LIMIT = 5000;

async function askKueue({ subject }: Judged, client: KubeClient): Promise<number | undefined> {
  const workload = liveWorkload(subject);
  if (!workload?.queue) return undefined;
  const type = {
    apiVersion: `visibility.${workload.apiVersion}`,
    kind: 'LocalQueue',
    plural: 'localqueues',
    namespaced: true,
  };
  const { items } = await client.get<Json>(
    resourcePath(type, workload.namespace, workload.queue, 'pendingworkloads'),
    {
      query: { limit: VISIBILITY_LIMIT },
      signal: AbortSignal.timeout(VISIBILITY_TIMEOUT_MS),
    },
  );
  return integer(
    records(items).find((item) => at(item, 'metadata', 'name') === workload.name)?.positionInClusterQueue,
  );
}

export async function positionOf(
  job: Judged,
  visible: readonly Judged[],
  client: KubeClient | undefined,
): Promise<QueuePosition | undefined> {
  const estimate = estimatePosition(job, visible);
  const index = estimate && client && (await askKueue(job, client).catch(() => undefined));
  return estimate && index !== undefined ? { ...estimate, position: index + 1, estimated: false } : estimate;
}
