import type { NodesQuery, NodesView } from '@/model/api/nodes';
import { nodesView, type NodeContext } from '@/model/nodes/nodes-view';
import type { Store } from '../store/store';
import type { Viewer } from '../store/viewer';

function limitationFor({ coverage, nodes }: Store, { may }: Viewer): NodesView['limitation'] {
  if (!coverage.sees('Node', '')) return 'unread';
  if (!may('Node', '')) return 'forbidden';
  return nodes.usageKnown ? null : 'usage-unknown';
}

export function nodeContext(store: Store, viewer: Viewer): NodeContext {
  const mayListPods = (namespace: string) => viewer.may('Pod', namespace);
  return {
    ledger: store.nodes,
    limitation: limitationFor(store, viewer),
    mayListPods,
    jobs: () => store.visibleTo(viewer),
    rowOf(podUid) {
      const entry = store.get(store.graph.homeOf(podUid) ?? '');
      return entry && mayListPods(entry.row.namespace) ? store.seenBy(entry, viewer)?.row : undefined;
    },
  };
}

export const nodesReport = (store: Store, viewer: Viewer, query: NodesQuery) =>
  nodesView(query, nodeContext(store, viewer));
