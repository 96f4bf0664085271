import type { ClusterQueue, Cohort, Quota } from '../objects/types';
import { parseQuantity, type Nanos } from '../quantity';
import type { VisibleSettings } from './visible-settings';

export const nanos = (quantity: string | undefined) => parseQuantity(quantity) ?? 0n;
export const least = (a: Nanos, b: Nanos) => (a < b ? a : b);

type Node = ClusterQueue | Cohort;

/** ClusterQueues and cohorts as a forest. A cohort exists as soon as something names it. */
export class CohortTree {
  readonly parents = new Map<string, string | undefined>();
  private readonly queues: ClusterQueue[];

  constructor(private readonly settings: VisibleSettings) {
    this.queues = settings.all('ClusterQueue');
    const cohorts = settings.all('Cohort');
    for (const name of [
      ...this.queues.map(({ cohort }) => cohort),
      ...cohorts.flatMap(({ name, parent }) => [name, parent]),
    ]) {
      if (name) this.parents.set(name, undefined);
    }
    // Kueue disables a cycle; here its last link is left out, so that every walk ends.
    for (const { name, parent } of cohorts)
      if (!this.lineage(parent).includes(name)) this.parents.set(name, parent);
  }

  /** The cohort and those above it. */
  lineage(cohort: string | undefined): string[] {
    return cohort === undefined ? [] : [cohort, ...this.lineage(this.parents.get(cohort))];
  }

  /** The quotas of the cohort and of everything under it. */
  quotasUnder(cohort: string): Quota[] {
    const inside = (name: string | undefined) => this.lineage(name).includes(cohort);
    return [
      ...this.queues.filter((queue) => inside(queue.cohort)),
      ...this.settings.all('Cohort').filter(({ name }) => inside(name)),
    ].flatMap(({ quotas }) => quotas);
  }

  /** The most that the queue could ever reserve: its own quota, and all that it may borrow in an empty cluster. */
  capacity(queue: ClusterQueue, { flavor, resource }: Quota): Nanos {
    const quotaOf = (node: Node | undefined) =>
      node?.quotas.find((quota) => quota.flavor === flavor && quota.resource === resource);
    const lent = (own: Nanos, quota: Quota | undefined) =>
      quota?.lendingLimit === undefined ? own : least(own, nanos(quota.lendingLimit));
    const cohortQuota = (name: string) => quotaOf(this.settings.get('Cohort', name));
    const pool = (name: string): Nanos =>
      [
        ...this.queues
          .filter(({ cohort }) => cohort === name)
          .map((member) => lent(nanos(quotaOf(member)?.nominal), quotaOf(member))),
        ...[...this.parents]
          .filter(([, parent]) => parent === name)
          .map(([child]) => lent(pool(child), cohortQuota(child))),
      ].reduce((sum, part) => sum + part, nanos(cohortQuota(name)?.nominal));
    const reach = (own: Nanos, quota: Quota | undefined, parent: string | undefined): Nanos => {
      if (parent === undefined) return own;
      const unlimited =
        own - lent(own, quota) + reach(pool(parent), cohortQuota(parent), this.parents.get(parent));
      return quota?.borrowingLimit === undefined
        ? unlimited
        : least(unlimited, own + nanos(quota.borrowingLimit));
    };
    return reach(nanos(quotaOf(queue)?.nominal), quotaOf(queue), queue.cohort);
  }
}
