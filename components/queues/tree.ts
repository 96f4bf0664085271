import type { ClusterQueueLine, CohortLine, LocalQueueLine, QueuesView } from '@/model/api/queues';
import { groupBy } from '@/model/views/group-by';
import { matches } from '../board/matches';

export type Queue = ClusterQueueLine | LocalQueueLine;

export const isLocal = (queue: Queue): queue is LocalQueueLine => 'namespace' in queue;

/** As the page and its URL name it. */
export const queueId = (queue: Queue) => (isLocal(queue) ? `${queue.namespace}/${queue.name}` : queue.name);

type Content =
  | { type: 'cohort'; cohort: CohortLine }
  | { type: 'cluster'; queue: ClusterQueueLine }
  /** A ClusterQueue that LocalQueues name, and that is missing or hidden. */
  | { type: 'unseen' }
  | { type: 'local'; queue: LocalQueueLine; isBehindStop: boolean };

type Branch = Content & {
  uid: string;
  name: string;
  /** Of everything under it. */
  pending: number;
  admitted: number;
  idleJobs: number;
};

type Node = Branch & { children: Node[] };

export type TreeLine = Branch & { depth: number; childCount: number; isOpen: boolean };

const totals = (children: Node[]) => ({
  children,
  pending: children.reduce((sum, { pending }) => sum + pending, 0),
  admitted: children.reduce((sum, { admitted }) => sum + admitted, 0),
  idleJobs: children.reduce((sum, { idleJobs }) => sum + idleJobs, 0),
});

export function forestOf({ cohorts, clusterQueues, localQueues, idle }: QueuesView): Node[] {
  const locals = groupBy(localQueues, ({ clusterQueue }) => clusterQueue);
  const members = groupBy(clusterQueues, ({ cohort }) => cohort ?? '');
  const subCohorts = groupBy(cohorts, ({ parent }) => parent ?? '');
  const idleJobs = new Map(idle.map(({ clusterQueue, jobs }) => [clusterQueue, jobs]));

  const stopped = new Set(clusterQueues.filter(({ stopPolicy }) => stopPolicy).map(({ name }) => name));

  const localNode = (queue: LocalQueueLine): Node => {
    const { uid, pending, admitted } = queue;
    return {
      type: 'local',
      queue,
      isBehindStop: stopped.has(queue.clusterQueue),
      uid,
      name: queueId(queue),
      pending,
      admitted,
      idleJobs: 0,
      children: [],
    };
  };
  const backing = (name: string) => ({
    name,
    uid: `ClusterQueue ${name}`,
    ...totals(locals.get(name)?.map(localNode) ?? []),
    idleJobs: idleJobs.get(name) ?? 0,
  });
  const under = (parent: string): Node[] => [
    ...(subCohorts.get(parent) ?? []).map((cohort): Node => {
      const { name } = cohort;
      return { type: 'cohort', cohort, name, uid: `Cohort ${name}`, ...totals(under(name)) };
    }),
    ...(members.get(parent) ?? []).map((queue): Node => {
      const { name, pending, admitted } = queue;
      return { type: 'cluster', queue, ...backing(name), pending, admitted };
    }),
  ];
  const seen = new Set(clusterQueues.map(({ name }) => name));
  const unseen = [...locals.keys()].filter((name) => !seen.has(name)).sort();
  return [...under(''), ...unseen.map((name): Node => ({ type: 'unseen', ...backing(name) }))];
}

function textsOf(node: Node): string[] {
  if (!('queue' in node)) return [node.name];
  const { queue } = node;
  const flavors = isLocal(queue) ? [] : queue.quotas.map(({ flavor }) => flavor);
  return [node.name, ...flavors, queue.stopPolicy ? 'stopped' : queue.inactive ? 'inactive' : ''];
}

/**
 * A match keeps its ancestors and all that is under it. `isOpen` decides for each branch;
 * `leadsToMatch` tells it that closing this one would hide a match.
 */
export function treeLines(
  nodes: readonly Node[],
  search: string,
  isOpen: (branch: Branch, leadsToMatch: boolean) => boolean,
  depth = 0,
): TreeLine[] {
  const contains = (node: Node): boolean => matches(search, textsOf(node)) || node.children.some(contains);
  return nodes.filter(contains).flatMap((node) => {
    const { children, ...branch } = node;
    const isMatch = matches(search, textsOf(node));
    const open = children.length > 0 && isOpen(branch, !isMatch);
    return [
      { ...branch, depth, childCount: children.length, isOpen: open },
      ...(open ? treeLines(children, isMatch ? '' : search, isOpen, depth + 1) : []),
    ];
  });
}
