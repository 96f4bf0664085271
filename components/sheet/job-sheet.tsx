import { Tabs } from '@base-ui/react/tabs';
import { FileText, Link2, SearchX, X } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { memo, Suspense, useEffect, useRef } from 'react';
import type { JobDetail } from '@/model/api/detail';
import type { Row } from '@/model/row';
import { useJob } from '../live/hooks';
import { jobHref, withBase } from '../live/urls';
import { IconButton } from '../ui/button';
import { copyText } from '../ui/copy';
import { EmptyState } from '../ui/empty-state';
import { lazyPart } from '../ui/lazy-part';
import { SHEET_LAYOUT, SheetTitle } from '../ui/sheet';
import { SkeletonRows } from '../ui/skeleton';
import { Answer } from './answer';
import { Evidence } from './evidence';
import { jobAsMarkdown } from './markdown';

const TABS = ['verdict', 'events', 'yaml', 'logs'] as const;
const TAB_LABELS = { verdict: 'Verdict', events: 'Events', yaml: 'YAML', logs: 'Logs' };
const PANELS = {
  verdict: Evidence,
  events: lazyPart(() => import('./events-tab')),
  yaml: lazyPart(() => import('./yaml-tab')),
  logs: lazyPart(() => import('./logs-tab')),
};

const linkTo = (row: Row) => location.origin + withBase(jobHref(row));

function Contents({ row, detail }: { row: Row; detail: JobDetail | undefined }) {
  const [tab, setTab] = useQueryState('tab', parseAsStringLiteral(TABS).withDefault('verdict'));
  const Panel = PANELS[tab];
  return (
    <Tabs.Root
      value={tab}
      onValueChange={(chosen: typeof tab) => void setTab(chosen)}
      className="flex min-h-0 flex-1 flex-col"
    >
      <Tabs.List aria-label="About the job" className="flex shrink-0 gap-1 border-b px-2">
        {TABS.map((name) => (
          <Tabs.Tab
            key={name}
            value={name}
            className="-mb-px h-8 border-b-2 border-transparent px-2 font-medium text-muted hover:text-fg aria-selected:border-fg aria-selected:text-fg"
          >
            {TAB_LABELS[name]}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel
        key={row.uid + tab}
        value={tab}
        className="relative flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2"
      >
        {tab === 'verdict' && (
          <Answer row={row} likelyCause={detail?.evidence.likelyCause} nextStep={detail?.evidence.nextStep} />
        )}
        <Suspense fallback={<SkeletonRows />}>{detail ? <Panel job={detail} /> : <SkeletonRows />}</Suspense>
      </Tabs.Panel>
    </Tabs.Root>
  );
}

interface Props {
  /** `namespace/kind/name`. */
  job: string;
  /** Gives the answer at once, while the evidence is on its way. */
  row: Row | undefined;
  onClose: () => void;
}

export const JobSheet = memo(function JobSheet({ job, row: tableRow, onClose }: Props) {
  const [namespace, kind, name = job, ...extra] = job.split('/');
  const isWellFormed = Boolean(namespace && kind && name !== job && name) && extra.length === 0;
  const streamed = useJob(isWellFormed ? job : undefined);
  const detail = isWellFormed ? streamed : null;
  const row = detail === undefined ? tableRow : detail;

  const sheet = useRef<HTMLElement>(null);
  const shown = `${row?.uid} ${row?.reason}`;
  useEffect(() => {
    sheet.current?.focus();
  }, [job]);
  useEffect(() => {
    // Another job or verdict replaces the buttons, and with them whatever had the focus.
    if (document.activeElement === document.body) sheet.current?.focus();
  }, [shown]);

  return (
    <section ref={sheet} tabIndex={-1} aria-label="Job details" className={SHEET_LAYOUT}>
      <div className="flex shrink-0 items-start gap-0.5 pt-2.5 pr-2 pb-1 pl-4">
        <div className="min-w-0 flex-1">
          <SheetTitle name={name} />
          {isWellFormed && (
            <p className="text-faint">
              {kind} in <span className="identifier text-muted">{namespace}</span>
            </p>
          )}
        </div>
        {row && (
          <IconButton icon={Link2} label="Copy link" onClick={() => void copyText(linkTo(row), 'the link')} />
        )}
        {row && (
          <IconButton
            icon={FileText}
            label="Copy as Markdown"
            onClick={() => void copyText(jobAsMarkdown(row, linkTo(row)), 'as Markdown')}
          />
        )}
        <IconButton icon={X} label="Close details" onClick={onClose} />
      </div>
      {row && <Contents row={row} detail={detail ?? undefined} />}
      {row === undefined && <SkeletonRows />}
      {row === null && (
        <EmptyState icon={SearchX} title="There is no such job">
          It was deleted, or you may not see it.{' '}
          {kind === 'Pod'
            ? 'A Pod is also listed only while it is gated or queued.'
            : 'If it is created, it appears here.'}
        </EmptyState>
      )}
    </section>
  );
});
