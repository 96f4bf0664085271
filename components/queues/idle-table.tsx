import { Check } from 'lucide-react';
import { useMemo } from 'react';
import type { IdleQuota, QueuesView } from '@/model/api/queues';
import { humanQuantity, ResourceSum } from '@/model/quantity';
import { UnlessDenied } from '../board/board';
import { Dash, JobCount, JobsLink, Line } from '../board/line';
import { matches } from '../board/matches';
import { NoMatch, useSearch } from '../board/search';
import { SteadyTable } from '../board/steady-table';
import { EmptyState } from '../ui/empty-state';
import { plural } from '../ui/format';
import { Notice } from '../ui/notice';
import { formatResources, ResourceList } from '../ui/resources';
import { Td, Th } from '../ui/table';
import { QueueLink } from './queue-link';

const WIDE = '@max-3xl:hidden';

export const idleTotal = (idle: readonly IdleQuota[]) => ({
  jobs: idle.reduce((sum, { jobs }) => sum + jobs, 0),
  resources: idle.reduce((sum, { resources }) => sum.add(resources), new ResourceSum()).toResources(),
});

export function IdleTable({ view }: { view: QueuesView | undefined }) {
  const [search] = useSearch();
  const lines = useMemo(
    () =>
      view?.idle
        .filter(({ clusterQueue, resources }) => matches(search, [clusterQueue, ...Object.keys(resources)]))
        .map((idle) => ({ ...idle, uid: idle.clusterQueue })),
    [view, search],
  );
  const total = idleTotal(view?.idle ?? []);
  const columns = Object.keys(total.resources);
  const head = (
    <>
      <Th>ClusterQueue</Th>
      <Th numeric className="w-16">
        Jobs
      </Th>
      {columns.map((resource) => (
        <Th key={resource} numeric title={resource} className={`truncate ${WIDE}`}>
          {resource}
        </Th>
      ))}
    </>
  );
  const empty = view?.idle.length ? (
    <NoMatch noun="queue" />
  ) : (
    <UnlessDenied noun="jobs that hold quota">
      <EmptyState icon={Check} title="No quota is idle">
        Every admitted job that you may see is running.
      </EmptyState>
    </UnlessDenied>
  );
  return (
    <>
      {total.jobs > 0 && (
        <Notice banner title={formatResources(total.resources)}>
          held by <JobsLink filter={{ wasted: true }}>{plural(total.jobs, 'job')}</JobsLink> admitted but not
          running.
        </Notice>
      )}
      <SteadyTable label="Idle quota" head={head} lines={lines} viewKey={search} empty={empty}>
        {({ clusterQueue, jobs, resources }, departed) => {
          const nominal = (resource: string) => {
            const quotas = view?.clusterQueues.find(({ name }) => name === clusterQueue)?.quotas ?? [];
            return quotas
              .reduce((sum, quota) => sum.add({ [quota.resource]: quota.nominal }), new ResourceSum())
              .totals.get(resource);
          };
          return (
            <Line departed={departed}>
              <Td>
                <div className="flex">
                  <QueueLink isLine id={clusterQueue} className="font-medium" />
                </div>
                <div className="pb-1 @3xl:hidden">
                  <ResourceList resources={resources} />
                </div>
              </Td>
              <Td numeric>
                <JobCount
                  value={jobs}
                  filter={{ wasted: true, clusterQueue: [clusterQueue] }}
                  what={`idle in ${clusterQueue}`}
                />
              </Td>
              {columns.map((resource) => {
                const [idle, whole] = [resources[resource], nominal(resource)];
                return (
                  <Td key={resource} numeric className={WIDE}>
                    {idle ? humanQuantity(resource, idle) : <Dash />}
                    {idle && whole !== undefined && (
                      <span className="text-faint"> of {humanQuantity(resource, whole)}</span>
                    )}
                  </Td>
                );
              })}
            </Line>
          );
        }}
      </SteadyTable>
    </>
  );
}
