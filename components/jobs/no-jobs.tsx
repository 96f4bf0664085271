import { Inbox, SearchX, ShieldOff } from 'lucide-react';
import { useStatus } from '../live/hooks';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { NO_FILTER, type TableView } from './use-table-view';

export function NoJobs({ view }: { view: TableView }) {
  const status = useStatus();
  if (status?.access === 'none')
    return (
      <EmptyState icon={ShieldOff} title="You may not see any jobs">
        Ask for the right to list Jobs in your namespace. They appear here within a minute.
      </EmptyState>
    );
  if (view.isFiltered)
    return (
      <EmptyState
        icon={SearchX}
        title="No job matches"
        action={<Button onClick={() => view.change(NO_FILTER)}>Clear filters</Button>}
      >
        Jobs that come to match appear here.
      </EmptyState>
    );
  return (
    <EmptyState icon={Inbox} title="No jobs yet">
      {status?.state === 'snapshot'
        ? 'The snapshot holds none.'
        : `There are none in ${status?.access === 'some' ? 'the namespaces that you may see' : 'this cluster'}. New ones appear as they are created.`}
    </EmptyState>
  );
}
