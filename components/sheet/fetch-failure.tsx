import { Camera, ShieldOff, TriangleAlert } from 'lucide-react';
import { ApiError } from '../live/api';
import { useStatus } from '../live/hooks';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';

export function FetchFailure({
  what,
  error,
  onRetry,
}: {
  what: string;
  error: Error;
  onRetry: () => unknown;
}) {
  const isDenied = error instanceof ApiError && error.status === 403;
  const isSnapshot = useStatus()?.state === 'snapshot';
  if (isSnapshot)
    return (
      <EmptyState icon={Camera} title={`A snapshot has no ${what}`}>
        {error.message}
      </EmptyState>
    );
  return (
    <EmptyState
      icon={isDenied ? ShieldOff : TriangleAlert}
      title={isDenied ? `You may not read the ${what}` : `The ${what} could not be read`}
      action={<Button onClick={() => void onRetry()}>Try again</Button>}
    >
      {error.message}
    </EmptyState>
  );
}
