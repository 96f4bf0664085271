import { Inbox, ShieldOff } from 'lucide-react';
import { useCallback, useMemo, useState } from 'react';
import type { QueuesView } from '@/model/api/queues';
import { Finding } from '../board/finding';
import { WideLine } from '../board/line';
import { NoMatch, useSearch } from '../board/search';
import { SteadyTable } from '../board/steady-table';
import { useStatus } from '../live/hooks';
import { EmptyState } from '../ui/empty-state';
import { Notice } from '../ui/notice';
import { forestOf, type TreeLine, treeLines } from './tree';
import { TreeHead, TreeRow } from './tree-row';

/** With more, ClusterQueues start closed. */
const FEW_LOCAL_QUEUES = 40;

type Entry = TreeLine | { type: 'why'; uid: string; depth: number; why: string };

function withReason(line: TreeLine): Entry[] {
  const why = line.type === 'cluster' && !line.queue.stopPolicy && line.queue.inactive;
  return why ? [line, { type: 'why', uid: `${line.uid} why`, depth: line.depth, why }] : [line];
}

function NoQueues() {
  const status = useStatus();
  if (status?.access === 'all' && !status.gaps.some(({ kind }) => kind.endsWith('Queue')))
    return (
      <EmptyState icon={Inbox} title="No queues to show">
        Each ClusterQueue and LocalQueue that you may list appears here as it is created.
      </EmptyState>
    );
  return (
    <EmptyState icon={ShieldOff} title="No queue can be seen">
      There may be some. Seeing them needs the right to list LocalQueues in your namespace, or ClusterQueues.
    </EmptyState>
  );
}

export function QueueTree({ view, selected }: { view: QueuesView | undefined; selected: string | null }) {
  const [search] = useSearch();
  const [chosen, setChosen] = useState<{ search: string; open: Record<string, boolean> }>({
    search,
    open: {},
  });
  // A branch that was closed must not hide what the next search finds.
  if (chosen.search !== search) setChosen({ search, open: {} });
  const toggle = useCallback(
    (uid: string, isOpen: boolean) =>
      setChosen((before) => ({ ...before, open: { ...before.open, [uid]: isOpen } })),
    [],
  );
  const forest = useMemo(() => view && forestOf(view), [view]);
  const areFew = (view?.localQueues.length ?? 0) <= FEW_LOCAL_QUEUES;
  const entries = useMemo(
    () =>
      forest &&
      treeLines(
        forest,
        search,
        ({ uid, type }, leadsToMatch) => chosen.open[uid] ?? (leadsToMatch || areFew || type !== 'cluster'),
      ).flatMap(withReason),
    [forest, search, chosen, areFew],
  );
  // The right to list them covers all or none.
  const seesClusterQueues = Boolean(view?.clusterQueues.length);
  return (
    <>
      {!seesClusterQueues && Boolean(view?.localQueues.length) && (
        <Notice banner title="No ClusterQueue can be seen.">
          There is none, or you may not list them, so quotas and cohorts are left out. The counts are those of
          the LocalQueues below.
        </Notice>
      )}
      <SteadyTable
        label="Queues"
        head={<TreeHead />}
        lines={entries}
        viewKey={JSON.stringify(chosen)}
        empty={forest?.length ? <NoMatch noun="queue" /> : <NoQueues />}
      >
        {(line, departed) =>
          line.type === 'why' ? (
            <WideLine departed={departed}>
              <Finding tone="danger" title="Admits nothing.">
                {line.why}
              </Finding>
            </WideLine>
          ) : (
            <TreeRow
              line={line}
              departed={departed}
              isSelected={line.type !== 'cohort' && line.name === selected}
              seesClusterQueues={seesClusterQueues}
              onToggle={toggle}
            />
          )
        }
      </SteadyTable>
    </>
  );
}
