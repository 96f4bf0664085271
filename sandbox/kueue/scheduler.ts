import { ADMISSION_GATED_BY } from '@/model/names';
import { condition, conditionOf, isTrue, withConditions } from '../conditions';
import { assignFlavors } from './flavors';
import { Ledger } from './ledger';
import { named, type Cluster, type ClusterQueue, type Workload } from './objects';
import { queueProblem, queuesOf } from './queues';
import { evict, holdsQuota, isActive, reserve, unreserve } from './transitions';

const priorityOf = (workload: Workload) => workload.spec.priority ?? 0;

export const isQueued = (workload: Workload) =>
  isActive(workload) &&
  !isTrue(workload, 'QuotaReserved') &&
  !isTrue(workload, 'Finished') &&
  !workload.metadata.annotations?.[ADMISSION_GATED_BY] &&
  !workload.status?.requeueState?.requeueAt &&
  conditionOf(workload, 'Requeued')?.status !== 'False';

function selectsNamespace(queue: ClusterQueue, workload: Workload, cluster: Cluster): boolean {
  const selector = queue.spec.namespaceSelector;
  const labels = named(cluster.namespaces, workload.metadata.namespace)?.metadata.labels;
  return (
    selector !== undefined &&
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels?.[key] === value)
  );
}

/** The Workloads to preempt so that `workload` fits: those already leaving, then the least important and newest. */
function victimsFor(
  workload: Workload,
  queue: ClusterQueue,
  cluster: Cluster,
  holders: Workload[],
): Workload[] {
  if ((queue.spec.preemption?.withinClusterQueue ?? 'Never') === 'Never') return [];
  const fitsWithout = (victims: Workload[]) => {
    const ledger = new Ledger(holders.filter((holder) => !victims.includes(holder)));
    return typeof assignFlavors(workload, queue, cluster, ledger) !== 'string';
  };
  const candidates = holders
    .filter(
      (each) =>
        each.status?.admission?.clusterQueue === queue.metadata.name &&
        priorityOf(each) < priorityOf(workload),
    )
    .toReversed()
    .toSorted(
      (a, b) => Number(isTrue(b, 'Evicted')) - Number(isTrue(a, 'Evicted')) || priorityOf(a) - priorityOf(b),
    );
  if (candidates.length === 0 || !fitsWithout(candidates)) return [];
  return candidates.reduceRight((victims, spared) => {
    const fewer = victims.filter((victim) => victim !== spared);
    return fitsWithout(fewer) ? fewer : victims;
  }, candidates);
}

function preempt(victim: Workload, { metadata }: Workload, queue: ClusterQueue, now: number): Workload {
  const path = ['', queue.spec.cohortName, queue.metadata.name]
    .filter((part) => part !== undefined)
    .join('/');
  const jobUid = metadata.ownerReferences?.[0]?.uid ?? 'UNKNOWN';
  const message = `Preempted to accommodate a workload (UID: ${metadata.uid}, JobUID: ${jobUid}) due to prioritization in the ClusterQueue; preemptor path: ${path}; preemptee path: ${path}`;
  return withConditions(
    evict(victim, 'Preempted', message, now),
    now,
    condition('Preempted', true, 'InClusterQueue', message),
  );
}

/** One scheduling cycle over `queued`, by priority and then arrival. Returns the Workloads that it touched. */
export function schedule(queued: Workload[], cluster: Cluster, now: number): Workload[] {
  const holders = cluster.workloads.filter(holdsQuota);
  const ledger = new Ledger(holders);
  const blocked = new Set<ClusterQueue>();
  const touched: Workload[] = [];
  for (const workload of queued.toSorted((a, b) => priorityOf(b) - priorityOf(a))) {
    const queue = queuesOf(workload, cluster).clusterQueue;
    if (!queue || blocked.has(queue) || queueProblem(workload, cluster)) continue;
    if (!selectsNamespace(queue, workload, cluster)) {
      touched.push(
        unreserve(workload, 'Pending', "workload namespace doesn't match ClusterQueue selector", now),
      );
      continue;
    }
    const outcome = assignFlavors(workload, queue, cluster, ledger);
    if (typeof outcome !== 'string') {
      const reserved = reserve(workload, outcome, now);
      ledger.add(outcome);
      touched.push(reserved);
      continue;
    }
    const victims = victimsFor(workload, queue, cluster, holders);
    const suffix = victims.length > 0 ? `. Pending the preemption of ${victims.length} workload(s)` : '';
    touched.push(
      unreserve(workload, 'Pending', outcome + suffix, now),
      ...victims
        .filter((victim) => !isTrue(victim, 'Evicted'))
        .map((victim) => preempt(victim, workload, queue, now)),
    );
    if (victims.length > 0 || queue.spec.queueingStrategy === 'StrictFIFO') blocked.add(queue);
  }
  return touched;
}
