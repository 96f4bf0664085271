import type { ClusterQueue, LocalQueue } from '../objects/types';
import { holdsQuota } from '../objects/workload';
import { refOf } from '../row';
import type { Judged } from '../verdict/judge';
import { count } from '../wording';
import { mergePatch } from './change';
import { make, sentences, unchanged, type Plan } from './plan';

type Queue = LocalQueue | ClusterQueue;

const setPolicy = (queue: Queue, stopPolicy: string) => [
  mergePatch(queue, `Set spec.stopPolicy to ${stopPolicy}`, { spec: { stopPolicy } }),
];

export function planStopQueue(queue: Queue, drain: boolean, visible: readonly Judged[]): Plan {
  const policy = drain ? 'HoldAndDrain' : 'Hold';
  if (queue.stopPolicy === policy) return unchanged(`Its stopPolicy is already ${policy}.`);
  const inQueue = ({ row }: Judged) =>
    queue.type === 'ClusterQueue'
      ? row.clusterQueue === queue.name
      : row.namespace === queue.namespace && row.queue === queue.name;
  const holders = visible
    .filter((judged) => inQueue(judged) && judged.subject.workloads.some(holdsQuota))
    .map(({ row }) => row);
  if (!drain)
    return make(
      setPolicy(queue, policy),
      'Admits nothing more. Admitted jobs run on; those still in admission checks lose their quota.',
    );
  const running = holders.reduce((sum, { pods }) => sum + pods.running, 0);
  const barePods = holders.filter(({ kind }) => kind === 'Pod' || kind === 'PodGroup').length;
  const unseen = queue.admitted - holders.length;
  const message = sentences(
    `Admits nothing more, and evicts ${count(holders.length, 'job')}, which stops ${count(running, 'running Pod')}.`,
    barePods > 0 &&
      `Of these, ${barePods} ${barePods > 1 ? 'are' : 'is'} plain Pods, which eviction deletes.`,
    unseen > 0 && `The queue counts ${unseen} more, which cannot be seen from here and are evicted too.`,
  );
  return make(setPolicy(queue, policy), message, { evicts: holders.map(refOf), irreversible: barePods > 0 });
}

export function planResumeQueue(queue: Queue): Plan {
  if (!queue.stopPolicy) return unchanged('It is not stopped.');
  return make(
    setPolicy(queue, 'None'),
    `Admits jobs again, as quota allows; ${count(queue.pending, 'job')} ${queue.pending === 1 ? 'waits' : 'wait'}.`,
  );
}
