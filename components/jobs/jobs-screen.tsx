import { TriangleAlert } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { type ComponentType, type ReactNode, useCallback, useRef } from 'react';
import type { Row } from '@/model/row';
import { useCanAct, useJobs } from '../live/hooks';
import { jobKey } from '../live/urls';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { useKeys } from '../ui/use-keys';
import { FilterBar } from './filter-bar';
import { GroupsTable } from './groups-table';
import { JobsTable } from './jobs-table';
import { NoJobs } from './no-jobs';
import { SearchBox } from './search-box';
import { NOTHING } from './selection';
import { StateFilters } from './state-filters';
import { TableFooter } from './table-footer';
import { UnenforcedLabels } from './unenforced-labels';
import { useColumns } from './use-columns';
import { useKeyedState } from './use-keyed-state';
import { WINDOW_ROWS } from './use-row-window';
import { replacingFilter, useTableView } from './use-table-view';
import { ViewTools } from './view-tools';

const SHEET_PARAMS = { job: parseAsString, tab: parseAsString };

interface Props {
  banners: ReactNode;
  /** Beside the state counts. */
  figures: ReactNode;
  /** `row` is the table's copy, where it has one. */
  sheet: ComponentType<{ job: string; row: Row | undefined; onClose: () => void }>;
}

export function JobsScreen({ banners, figures, sheet: Sheet }: Props) {
  const view = useTableView();
  const { filter, sort, by } = view;
  const [{ job }, setSheet] = useQueryStates(SHEET_PARAMS);
  const [offset, setOffset] = useKeyedState(`${view.filterKey} ${sort} ${by}`, 0);
  const [selection, setSelection] = useKeyedState(`${view.filterKey} ${by}`, NOTHING);
  const jobs = useJobs(filter && { filter, sort, offset, limit: by ? 0 : WINDOW_ROWS });
  const columns = useColumns(view);
  const canAct = useCanAct();

  const table = useRef<HTMLTableElement>(null);
  const focusTable = useCallback(() => table.current?.focus(), []);
  const closeSheet = useCallback(() => {
    void setSheet(null, { history: 'push' });
    // On a phone the table is hidden until the sheet has gone.
    requestAnimationFrame(focusTable);
  }, [setSheet, focusTable]);
  useKeys({ Escape: job ? closeSheet : () => setSelection(NOTHING) });

  const empty = <NoJobs view={view} />;
  const behindSheet = job ? 'max-lg:hidden' : '';
  return (
    <>
      <h1 className="sr-only">Jobs</h1>
      <div className={`shrink-0 ${behindSheet}`}>
        {banners}
        <UnenforcedLabels
          jobs={jobs?.facets.note['active-label-unenforced'] ?? 0}
          onShow={() => view.change(replacingFilter({ note: ['active-label-unenforced'] }))}
        />
        <div className="flex h-11 items-center gap-3 border-b px-3">
          <StateFilters view={view} counts={jobs?.facets.state} />
          {figures}
        </div>
        <div className="flex items-start gap-1 border-b py-1.5 pr-2 pl-3 max-md:flex-wrap">
          <SearchBox view={view} onLeave={focusTable} />
          <FilterBar view={view} facets={jobs?.facets} />
          <ViewTools view={view} />
        </div>
      </div>
      <div className="flex min-h-0 flex-1">
        <div className={`@container flex min-w-0 flex-1 flex-col ${behindSheet}`}>
          {view.problem ? (
            <EmptyState
              icon={TriangleAlert}
              title="This link's view cannot be shown"
              action={<Button onClick={() => view.change(null)}>Reset the view</Button>}
            >
              {view.problem}
            </EmptyState>
          ) : (
            <>
              {by ? (
                <GroupsTable
                  by={by}
                  answered={JSON.stringify(jobs?.query.filter)}
                  view={view}
                  empty={empty}
                />
              ) : (
                <JobsTable
                  ref={table}
                  view={view}
                  jobs={jobs}
                  columnIds={columns.ids}
                  selection={canAct ? selection : undefined}
                  openJob={job}
                  empty={empty}
                  onSelection={setSelection}
                  onOpen={(row) => void setSheet({ job: jobKey(row) }, { history: job ? 'replace' : 'push' })}
                  onOffset={setOffset}
                />
              )}
              <TableFooter
                total={jobs?.total}
                filter={filter}
                selection={selection}
                onSelection={setSelection}
              />
            </>
          )}
        </div>
        {job && <Sheet job={job} row={jobs?.rows.find((row) => jobKey(row) === job)} onClose={closeSheet} />}
      </div>
    </>
  );
}
