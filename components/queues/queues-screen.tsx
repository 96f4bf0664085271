'use client';

import { Unplug } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useCallback } from 'react';
import type { QueuesView } from '@/model/api/queues';
import { Board } from '../board/board';
import { focusLineOf } from '../board/line-focus';
import { useStatus, useView } from '../live/hooks';
import { EmptyState } from '../ui/empty-state';
import { formatCount, plural } from '../ui/format';
import { Page } from '../ui/page';
import { useKeys } from '../ui/use-keys';
import { IdleTable, idleTotal } from './idle-table';
import { OpenQueue } from './queue-link';
import { QueueSheet } from './queue-sheet';
import { QueueTree } from './queue-tree';
import { CheckTable, FlavorTable } from './setting-tables';

const TAB_NAMES = ['tree', 'idle', 'flavors', 'checks'] as const;
const TABS = {
  tree: { label: 'Tree', Content: QueueTree, count: () => undefined },
  idle: { label: 'Idle quota', Content: IdleTable, count: (view: QueuesView) => idleTotal(view.idle).jobs },
  flavors: { label: 'Flavors', Content: FlavorTable, count: (view: QueuesView) => view.flavors.length },
  checks: { label: 'Checks', Content: CheckTable, count: (view: QueuesView) => view.checks.length },
};
const TAB = parseAsStringLiteral(TAB_NAMES).withDefault('tree').withOptions({ history: 'push' });

const summaryOf = ({ clusterQueues, localQueues }: QueuesView) =>
  [
    clusterQueues.length > 0 && plural(clusterQueues.length, 'ClusterQueue'),
    localQueues.length > 0 && plural(localQueues.length, 'LocalQueue'),
  ]
    .filter(Boolean)
    .join(' · ');

function NeedsKueue() {
  const isSnapshot = useStatus()?.state === 'snapshot';
  return (
    <Page title="Queues">
      <EmptyState icon={Unplug} title="This page needs Kueue">
        {isSnapshot
          ? "The snapshot holds none of Kueue's objects."
          : 'Kueue is not installed in this cluster.'}{' '}
        Jobs, Gates and Owners work without it.
      </EmptyState>
    </Page>
  );
}

export function QueuesScreen() {
  const view = useView('queues');
  const [tab, setTab] = useQueryState('tab', TAB);
  const [selected, setSelected] = useQueryState('queue', { history: 'push' });
  const open = useCallback((id: string) => void setSelected(id), [setSelected]);
  function close() {
    void setSelected(null);
    // On a phone the lines are hidden until the sheet has gone.
    requestAnimationFrame(() => focusLineOf(selected ?? ''));
  }
  useKeys({ Escape: selected ? close : undefined });
  if (view?.kueue === false) return <NeedsKueue />;

  const { Content } = TABS[tab];
  const tabs = (
    <nav aria-label="Views of the queues" className="flex gap-0.5 max-sm:mt-1 max-sm:w-full">
      {TAB_NAMES.map((name) => {
        const count = view && TABS[name].count(view);
        return (
          <button
            key={name}
            type="button"
            aria-pressed={name === tab}
            onClick={() => void setTab(name)}
            className="h-7 rounded-md border border-transparent px-2 font-medium whitespace-nowrap text-muted hover:bg-hover aria-pressed:border-accent/40 aria-pressed:bg-accent-soft aria-pressed:text-fg"
          >
            {TABS[name].label}{' '}
            {count !== undefined && (
              <span className="ml-0.5 font-semibold text-fg tabular-nums">{formatCount(count)}</span>
            )}
          </button>
        );
      })}
    </nav>
  );
  return (
    <OpenQueue value={open}>
      <div className="flex min-h-0 flex-1">
        <div className={`flex min-w-0 flex-1 ${selected ? 'max-lg:hidden' : ''}`}>
          <Board title="Queues" summary={view && !selected && summaryOf(view)} tools={tabs}>
            <Content view={view} selected={selected} />
          </Board>
        </div>
        {selected && <h1 className="sr-only lg:hidden">Queues</h1>}
        {selected && <QueueSheet key={selected} id={selected} view={view} onClose={close} />}
      </div>
    </OpenQueue>
  );
}
