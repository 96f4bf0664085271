import type { QueueChoice, QuotaNeed } from '../api/detail';
import { found, liveWorkload } from '../join/subject';
import type { ClusterQueue } from '../objects/types';
import { conditionOf } from '../objects/workload';
import { exactQuantity, type Resources } from '../quantity';
import type { Judged } from '../verdict/judge';
import { readPendingMessage } from '../verdict/pending-message';
import { totalAsked } from '../verdict/quota-rules';
import { byText } from '../wording';
import { CohortTree, nanos } from './cohorts';
import { queueStatus } from './queues';
import type { VisibleSettings } from './visible-settings';

/** What the job lacks, in Kueue's own figures. */
export function quotaNeeds({ row, subject }: Judged): QuotaNeed[] {
  if (row.reason !== 'waiting-for-quota' && row.reason !== 'never-fits') return [];
  const message = conditionOf(liveWorkload(subject), 'QuotaReserved')?.message ?? '';
  const exact = (quantity: string | undefined) =>
    quantity === undefined ? null : exactQuantity(nanos(quantity));
  return readPendingMessage(message, found(subject.clusterQueue)?.quotas).causes.flatMap((cause) => {
    const { type, resource, flavor, amount, largest } = cause;
    if (!resource) return [];
    return {
      resource,
      flavor: flavor ?? null,
      requested: type === 'too-large' ? totalAsked(cause) : (row.requests[resource] ?? null),
      lacking: type === 'short' ? exact(amount) : null,
      largest: type === 'not-offered' ? '0' : exact(largest),
    };
  });
}

/** Resources that share a flavor must all fit in the same one. */
function couldHold(requests: Resources, queue: ClusterQueue, tree: CohortTree): boolean {
  const flavorHolds = (flavor: string) =>
    queue.quotas.every(
      (quota) => quota.flavor !== flavor || nanos(requests[quota.resource]) <= tree.capacity(queue, quota),
    );
  return Object.keys(requests).every((resource) =>
    queue.quotas.some((quota) => quota.resource === resource && flavorHolds(quota.flavor)),
  );
}

/** Goes by quota alone: taints, affinity and namespace selectors are left to Kueue. */
export function queueChoices({ row }: Judged, settings: VisibleSettings): QueueChoice[] {
  const others = settings
    .all('LocalQueue')
    .filter(({ namespace, name }) => namespace === row.namespace && name !== row.queue);
  const tree = new CohortTree(settings);
  return others
    .map((localQueue): QueueChoice => {
      const { name, clusterQueue } = localQueue;
      const queue = settings.get('ClusterQueue', clusterQueue);
      const closed = queue?.namespaces === 'none' ? 'It admits from no namespace' : null;
      const inactive = (queue && queueStatus(queue).inactive) ?? queueStatus(localQueue).inactive ?? closed;
      const tooSmall = queue !== undefined && !couldHold(row.requests, queue, tree);
      const lacking = Object.keys(row.requests).find((resource) =>
        queue?.quotas.every((quota) => quota.resource !== resource),
      );
      const misfit = lacking ? `It offers no ${lacking}` : 'Its quota is too small, even with borrowing';
      return {
        name,
        clusterQueue,
        fits: queue ? !tooSmall : null,
        problem: inactive ?? (tooSmall ? misfit : null),
      };
    })
    .sort((a, b) => Number(a.problem !== null) - Number(b.problem !== null) || byText(a.name, b.name));
}
