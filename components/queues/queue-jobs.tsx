import { useMemo } from 'react';
import type { Filter } from '@/model/api/query';
import type { LocalQueueLine } from '@/model/api/queues';
import type { Row } from '@/model/row';
import { REASONS } from '@/model/verdict/reasons';
import { STATE_INFO } from '@/model/verdict/states';
import { JobsLink, Line } from '../board/line';
import { SteadyTable } from '../board/steady-table';
import { useQueueJobs, useStatus } from '../live/hooks';
import { Age } from '../ui/age';
import { formatCount } from '../ui/format';
import { JobLink } from '../ui/job-link';
import { formatResources } from '../ui/resources';
import { StateIcon } from '../ui/state';
import { Td, Th } from '../ui/table';

interface ListProps {
  title: string;
  order: string;
  /** The first of the ClusterQueue's `total`. */
  rows: Row[] | undefined;
  total: number;
  local: LocalQueueLine | undefined;
  filter: Filter;
}

function JobList({ title, order, rows, total, local, filter }: ListProps) {
  const lines = useMemo(
    () =>
      rows
        ?.map((row, index) => ({ ...row, place: index + 1 }))
        .filter((row) => !local || (row.namespace === local.namespace && row.queue === local.name)),
    [rows, local],
  );
  const isCut = rows !== undefined && total > rows.length;
  const head = (
    <>
      <Th numeric className="w-11">
        #
      </Th>
      <Th>Job</Th>
      <Th numeric className="w-16 max-sm:hidden">
        Priority
      </Th>
      <Th numeric className="w-18">
        Since
      </Th>
    </>
  );
  const empty = !isCut && <p className="border-b px-4 py-1.5 text-faint">None</p>;
  return (
    <section>
      <div className="flex flex-wrap items-baseline justify-between gap-x-3 border-b px-4 pt-3 pb-2">
        <h3 className="font-semibold">
          {title}{' '}
          {lines && !(local && isCut) && (
            <span className="font-normal text-faint tabular-nums">
              {formatCount(local ? lines.length : total)}
            </span>
          )}
        </h3>
        <p className="text-xs text-faint">{order}</p>
      </div>
      <SteadyTable label={title} head={head} lines={lines} viewKey="" empty={empty}>
        {(row, departed) => {
          const verdict = row.reason ? REASONS[row.reason].label : STATE_INFO[row.state].label;
          const requests = formatResources(row.requests);
          return (
            <Line departed={departed}>
              <Td numeric className="text-faint">
                {row.place}
              </Td>
              <Td className="py-1">
                <div className="flex h-5 items-center gap-1.5">
                  <StateIcon state={row.state} />
                  <JobLink job={row} />
                </div>
                <p title={`${row.summary} ${requests}`} className="truncate pl-5 text-xs text-faint">
                  <span className="text-muted">{verdict}</span> {requests && `· ${requests}`}
                </p>
              </Td>
              <Td numeric className="max-sm:hidden">
                {row.priority}
              </Td>
              <Td numeric>
                <Age since={row.since} />
              </Td>
            </Line>
          );
        }}
      </SteadyTable>
      {isCut && (
        <p className="border-b px-4 py-1.5 text-faint">
          {local ? 'Those among the' : 'The'} first {rows.length} of the ClusterQueue&apos;s{' '}
          {formatCount(total)}. <JobsLink filter={filter}>All jobs of this queue</JobsLink>
        </p>
      )}
    </section>
  );
}

export function QueueJobLists({
  clusterQueue,
  ...scope
}: { clusterQueue: string } & Pick<ListProps, 'local' | 'filter'>) {
  const jobs = useQueueJobs(clusterQueue);
  const seesAll = useStatus()?.access === 'all';
  return (
    <>
      <JobList
        title="Waiting"
        order={
          seesAll ? 'Estimated order in the ClusterQueue' : 'Estimated order among the jobs that you may see'
        }
        rows={jobs?.waiting}
        total={jobs?.waitingTotal ?? 0}
        {...scope}
      />
      <JobList
        title="Holding quota"
        order="Largest first"
        rows={jobs?.running}
        total={jobs?.runningTotal ?? 0}
        {...scope}
      />
    </>
  );
}
