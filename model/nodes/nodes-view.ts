/** The Nodes page. It is computed whole for each reader, so the work per node is kept small. */
import type { Capacity, NodeLine, NodesQuery, NodesView, PoolLine, SomeJobs } from '../api/nodes';
import { refOf, type Row } from '../row';
import { STATES } from '../verdict/states';
import { groupBy } from '../views/group-by';
import { byText } from '../wording';
import { POD_SLOTS, acceleratorsFirst, addAmounts, amountText, isAccelerator, toResources } from './amounts';
import type { Host } from './host';
import type { NodeLedger } from './ledger';
import type { ClusterNode } from './node';
import { taintText } from './taints';

/** The Nodes, as one user may know them. */
export interface NodeContext {
  ledger: NodeLedger;
  limitation: NodesView['limitation'];
  mayListPods(namespace: string): boolean;
  /** The row that a Pod belongs to, if the user may see both. */
  rowOf(podUid: string): Row | undefined;
}

export const knowsNodes = ({ limitation }: NodeContext) =>
  limitation === null || limitation === 'usage-unknown';

const JOBS_SHOWN = 5;

const worstFirst = (a: Row, b: Row) =>
  STATES.indexOf(a.state) - STATES.indexOf(b.state) || byText(a.since, b.since) || byText(a.uid, b.uid);

function someJobs(rows: ReadonlySet<Row> = new Set()): SomeJobs {
  const first: Row[] = [];
  for (const row of rows) {
    const last = first[JOBS_SHOWN - 1];
    if (last && worstFirst(row, last) > 0) continue;
    first.push(row);
    first.sort(worstFirst).splice(JOBS_SHOWN);
  }
  return {
    total: rows.size,
    jobs: first.map((row) => ({ ...refOf(row), state: row.state, reason: row.reason })),
  };
}

const knownTroubles = new WeakMap<ClusterNode, string[]>();

export function troublesOf(node: ClusterNode): string[] {
  let troubles = knownTroubles.get(node);
  if (!troubles) {
    troubles = [...new Set(node.troubles.map(({ text }) => text))];
    for (const [resource, amount] of node.capacity) {
      const allocatable = node.allocatable.get(resource) ?? 0;
      if (isAccelerator(resource) && allocatable < amount)
        troubles.push(`${amountText(resource, amount - allocatable)} not allocatable`);
    }
    knownTroubles.set(node, troubles);
  }
  return troubles;
}

const takesPods = ({ node }: Host) => node.troubles.length === 0;

function capacityOf(hosts: readonly Host[], counted: readonly Host[], { limitation }: NodeContext): Capacity {
  const allocatable = new Map<string, number>();
  for (const { node } of hosts) addAmounts(allocatable, node.allocatable);
  const resources = [...allocatable.keys()]
    .filter((resource) => allocatable.get(resource))
    .sort(acceleratorsFirst);
  const sum = (some: readonly Host[], of: (host: Host, resource: string) => number) =>
    toResources(
      resources.map((resource) => [resource, some.reduce((total, host) => total + of(host, resource), 0)]),
    );
  return {
    allocatable: toResources(resources.map((resource) => [resource, allocatable.get(resource) ?? 0])),
    used: limitation ? null : sum(hosts, (host, resource) => host.used.get(resource) ?? 0),
    free: limitation ? null : sum(counted, (host, resource) => host.free(resource)),
  };
}

function largestPod(hosts: readonly Host[], accelerators: readonly string[]): PoolLine['largestPod'] {
  const resources = [...accelerators, 'cpu', 'memory'];
  const isRoomier = (a: Host, b: Host) => {
    const differing = resources.find((resource) => a.free(resource) !== b.free(resource));
    return differing !== undefined && a.free(differing) > b.free(differing);
  };
  let best: Host | undefined;
  for (const host of hosts) {
    const hasRoom = host.free(POD_SLOTS) > 0 && host.free('cpu') > 0 && host.free('memory') > 0;
    if (hasRoom && (!best || isRoomier(host, best))) best = host;
  }
  const roomiest = best;
  if (!roomiest) return null;
  return {
    node: roomiest.node.name,
    requests: toResources(resources.map((name) => [name, roomiest.free(name)])),
  };
}

const acceleratorsOf = ({ allocatable }: Capacity) => Object.keys(allocatable).filter(isAccelerator);

function poolLine(name: string, hosts: readonly Host[], waiting: SomeJobs, context: NodeContext): PoolLine {
  const open = hosts.filter(takesPods);
  const capacity = capacityOf(hosts, open, context);
  const troubles = groupBy(
    hosts.flatMap(({ node }) => troublesOf(node)),
    (trouble) => trouble,
  );
  return {
    name,
    nodes: hosts.length,
    ...capacity,
    troubles: Object.fromEntries(Array.from(troubles, ([trouble, all]) => [trouble, all.length])),
    largestPod: context.limitation ? null : largestPod(open, acceleratorsOf(capacity)),
    waiting,
  };
}

function rowsOf(podUids: Iterable<string>, context: NodeContext): Set<Row> {
  const rows = new Set<Row>();
  for (const uid of podUids) {
    const row = context.rowOf(uid);
    if (row) rows.add(row);
  }
  return rows;
}

function nodeLine(host: Host, context: NodeContext): NodeLine {
  const { node } = host;
  return {
    name: node.name,
    pool: node.pool,
    ...capacityOf([host], [host], context),
    troubles: troublesOf(node),
    taints: node.taints.map(taintText),
    running: someJobs(
      rowsOf(
        Array.from(host.pods(), ({ uid }) => uid),
        context,
      ),
    ),
  };
}

/** By pool; the empty name holds the jobs that no pool would do for. */
function waitingJobs(context: NodeContext): Map<string, Set<Row>> {
  const byPool = new Map<string, Set<Row>>();
  for (const [{ pools }, uids] of context.ledger.waitingPods()) {
    const rows = rowsOf(uids, context);
    for (const pool of pools.length > 0 ? pools : ['']) {
      const waiting = byPool.get(pool) ?? new Set();
      for (const row of rows) waiting.add(row);
      byPool.set(pool, waiting);
    }
  }
  return byPool;
}

function matcher({ q, trouble }: NodesQuery): (host: Host) => boolean {
  const words = q?.toLowerCase().split(/\s+/) ?? [];
  return ({ node }) => {
    if (trouble && troublesOf(node).length === 0) return false;
    if (words.length === 0) return true;
    const labels = Array.from(node.labels, ([key, value]) => `${key}=${value}`);
    const all = [node.name, node.pool, ...labels, ...node.taints.map(taintText), ...troublesOf(node)];
    const text = all.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

const hasAccelerators = (hosts: readonly Host[]) =>
  hosts.some(({ node }) =>
    [...node.capacity].some(([resource, amount]) => amount > 0 && isAccelerator(resource)),
  );

export function nodesView(query: NodesQuery, context: NodeContext): NodesView {
  const { limitation, ledger } = context;
  const { offset, limit } = query;
  if (!knowsNodes(context))
    return { limitation, pools: [], unplaceable: someJobs(), total: 0, offset, nodes: [] };
  const waiting = waitingJobs(context);
  const pools = Array.from(
    groupBy(ledger.hosts, ({ node }) => node.pool),
    ([name, hosts]) => ({
      name,
      hosts,
      rank: hasAccelerators(hosts) ? 0 : 1,
    }),
  ).sort((a, b) => a.rank - b.rank || byText(a.name, b.name));
  const matching = pools
    .flatMap(({ name, hosts }) => (name === (query.pool ?? name) ? hosts : []))
    .filter(matcher(query));
  const isTroubled = ({ node }: Host) => troublesOf(node).length > 0;
  const ordered = [...matching.filter(isTroubled), ...matching.filter((host) => !isTroubled(host))];
  return {
    limitation,
    pools: pools.map(({ name, hosts }) => poolLine(name, hosts, someJobs(waiting.get(name)), context)),
    unplaceable: someJobs(waiting.get('')),
    total: ordered.length,
    offset,
    nodes: ordered.slice(offset, offset + limit).map((host) => nodeLine(host, context)),
  };
}
