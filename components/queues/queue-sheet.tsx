import { SearchX, X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { Filter } from '@/model/api/query';
import type { QueuesView } from '@/model/api/queues';
import { JobsLink } from '../board/line';
import { buttonClass, IconButton } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { formatCount, plural } from '../ui/format';
import { Notice } from '../ui/notice';
import { Fact, Facts, Section } from '../ui/page';
import { ResourceList } from '../ui/resources';
import { SHEET_LAYOUT, SheetTitle } from '../ui/sheet';
import { SkeletonRows } from '../ui/skeleton';
import { QueueJobLists } from './queue-jobs';
import { QueueLink } from './queue-link';
import { QueueButton, QueueState, whyInactive } from './queue-state';
import { QuotaLegend } from './quota-bar';
import { QuotaTables } from './quota-table';
import { isLocal, type Queue, queueId } from './tree';

function Standing({ queue, isBehindStop }: { queue: Queue; isBehindStop: boolean }) {
  const why = whyInactive(queue, isBehindStop);
  return (
    <Facts>
      <Fact label="State">
        <QueueState queue={queue} isBehindStop={isBehindStop} />
        {why && <p className="text-muted">{why}</p>}
      </Fact>
      <Fact label="Workloads">
        {formatCount(queue.pending)} pending, {formatCount(queue.admitted)} admitted
      </Fact>
      {isLocal(queue) ? (
        <Fact label="ClusterQueue">
          <QueueLink id={queue.clusterQueue} />
        </Fact>
      ) : (
        <>
          {queue.cohort && (
            <Fact label="Cohort">
              <span className="identifier">{queue.cohort}</span>
            </Fact>
          )}
          <Fact label="Strategy">{queue.strategy}</Fact>
          {queue.checks.length > 0 && (
            <Fact label="Checks">
              <span className="identifier">{queue.checks.join(', ')}</span>
            </Fact>
          )}
        </>
      )}
    </Facts>
  );
}

function Contents({ id, view }: { id: string; view: QueuesView }) {
  const local = view.localQueues.find((queue) => queueId(queue) === id);
  const clusterName = local?.clusterQueue ?? id;
  const cluster = view.clusterQueues.find(({ name }) => name === clusterName);
  const queue = local ?? cluster;
  const idle = local ? undefined : view.idle.find(({ clusterQueue }) => clusterQueue === id);
  if (!queue && !idle && !view.localQueues.some(({ clusterQueue }) => clusterQueue === id))
    return (
      <EmptyState icon={SearchX} title="There is no such queue">
        It may have been deleted, or you may not see it.
      </EmptyState>
    );
  const filter: Filter = local
    ? { namespace: [local.namespace], queue: [local.name] }
    : { clusterQueue: [id] };
  return (
    <>
      <div className="flex flex-col gap-3 border-b px-4 py-3">
        {queue && <Standing queue={queue} isBehindStop={Boolean(local && cluster?.stopPolicy)} />}
        {!cluster && (
          <Notice tone={view.clusterQueues.length > 0 ? 'danger' : 'neutral'}>
            The ClusterQueue {clusterName}{' '}
            {view.clusterQueues.length > 0
              ? 'does not exist.'
              : 'cannot be seen, and so neither can its quota.'}
          </Notice>
        )}
        <div className="flex flex-wrap gap-1.5">
          {queue && <QueueButton queue={queue} verb={queue.stopPolicy ? 'Resume' : 'Stop'} />}
          {queue?.stopPolicy === 'Hold' && <QueueButton queue={queue} verb="Drain" />}
          <JobsLink filter={filter} className={buttonClass()}>
            Show its jobs
          </JobsLink>
        </div>
      </div>
      {idle && (
        <Section
          level={3}
          title="Idle quota"
          aside={
            <JobsLink filter={{ ...filter, wasted: true }}>
              {plural(idle.jobs, 'job')} admitted but not running
            </JobsLink>
          }
        >
          <ResourceList resources={idle.resources} />
        </Section>
      )}
      {cluster && (
        <Section level={3} title={local ? 'Quota of its ClusterQueue' : 'Quota'}>
          <QuotaTables quotas={cluster.quotas} />
          {cluster.quotas.length > 0 ? (
            <QuotaLegend />
          ) : (
            <p className="text-faint">It offers no resources.</p>
          )}
        </Section>
      )}
      <QueueJobLists clusterQueue={clusterName} local={local} filter={filter} />
    </>
  );
}

interface Props {
  id: string;
  view: QueuesView | undefined;
  onClose: () => void;
}

export function QueueSheet({ id, view, onClose }: Props) {
  const sheet = useRef<HTMLElement>(null);
  useEffect(() => sheet.current?.focus(), []);
  const [name = id, namespace] = id.split('/').reverse();
  return (
    <section ref={sheet} aria-label="Queue details" tabIndex={-1} className={SHEET_LAYOUT}>
      <div className="flex shrink-0 items-start gap-1 border-b py-2.5 pr-2 pl-4">
        <div className="min-w-0 flex-1">
          <SheetTitle name={name} />
          <p className="text-faint">
            {namespace ? (
              <>
                LocalQueue in <span className="identifier text-muted">{namespace}</span>
              </>
            ) : (
              'ClusterQueue'
            )}
          </p>
        </div>
        <IconButton icon={X} label="Close details" onClick={onClose} />
      </div>
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        {view ? <Contents id={id} view={view} /> : <SkeletonRows />}
      </div>
    </section>
  );
}
