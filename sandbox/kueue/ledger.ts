import { toMilli } from './amounts';
import type { Admission, ClusterQueue, Workload } from './objects';
import { flavorsOf } from './queues';

/** How much of each flavor's resources each ClusterQueue has given out, in thousandths. */
export class Ledger {
  private readonly amounts = new Map<string, number>();

  constructor(workloads: Workload[]) {
    for (const { status } of workloads) if (status?.admission) this.add(status.admission);
  }

  add({ clusterQueue, podSetAssignments }: Admission): void {
    for (const { flavors, resourceUsage } of podSetAssignments) {
      for (const [resource, quantity] of Object.entries(resourceUsage ?? {})) {
        const key = `${clusterQueue} ${flavors[resource]} ${resource}`;
        this.amounts.set(key, (this.amounts.get(key) ?? 0) + toMilli(quantity));
      }
    }
  }

  used(clusterQueue: string, flavor: string, resource: string): number {
    return this.amounts.get(`${clusterQueue} ${flavor} ${resource}`) ?? 0;
  }

  /** What `queue` could hold with all possible borrowing, and how much of that is free now. */
  room(queue: ClusterQueue, allQueues: ClusterQueue[], flavor: string, resource: string) {
    const { cohortName } = queue.spec;
    const cohort = cohortName ? allQueues.filter(({ spec }) => spec.cohortName === cohortName) : [queue];
    const sum = (of: (member: ClusterQueue) => number) =>
      cohort.reduce((total, member) => total + of(member), 0);
    const nominal = (member: ClusterQueue) => toMilli(quotaOf(member, flavor, resource)?.nominalQuota ?? 0);
    const used = (member: ClusterQueue) => this.used(member.metadata.name, flavor, resource);
    const limit = quotaOf(queue, flavor, resource)?.borrowingLimit;
    const maximum = Math.min(sum(nominal), limit === undefined ? Infinity : nominal(queue) + toMilli(limit));
    return { maximum, free: Math.max(0, Math.min(maximum - used(queue), sum(nominal) - sum(used))) };
  }
}

const quotaOf = (queue: ClusterQueue, flavor: string, resource: string) =>
  flavorsOf(queue)
    .find(({ name }) => name === flavor)
    ?.resources.find(({ name }) => name === resource);
