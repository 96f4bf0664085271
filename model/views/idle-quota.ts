import type { IdleQuota } from '../api/queues';
import type { Subject } from '../join/subject';
import { isRunning } from '../objects/pod';
import { holdsQuota } from '../objects/workload';
import { ResourceSum, type Resources } from '../quantity';
import type { Judged } from '../verdict/judge';
import { byText } from '../wording';
import { groupBy } from './group-by';

function reservedSum({ workloads }: Subject): ResourceSum {
  const sum = new ResourceSum();
  for (const { resources } of workloads.filter(holdsQuota).flatMap(({ reservations }) => reservations))
    sum.add(resources);
  return sum;
}

export const reservedBy = (subject: Subject): Resources => reservedSum(subject).toResources();

/** The quota that it holds, less what its running Pods ask for. */
function unused(subject: Subject): Resources {
  const sum = reservedSum(subject);
  for (const pod of subject.pods) if (isRunning(pod)) sum.add(pod.requests, -1);
  return new ResourceSum().raiseTo(sum).toResources();
}

export function idleQuota(all: readonly Judged[]): IdleQuota[] {
  const idle = groupBy(
    all.filter(({ row }) => row.idle),
    ({ row }) => row.clusterQueue ?? '',
  );
  return [...idle]
    .map(([clusterQueue, jobs]) => ({
      clusterQueue,
      jobs: jobs.length,
      resources: jobs.reduce((sum, { subject }) => sum.add(unused(subject)), new ResourceSum()).toResources(),
    }))
    .sort((a, b) => b.jobs - a.jobs || byText(a.clusterQueue, b.clusterQueue));
}
