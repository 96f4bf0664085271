import { useState } from 'react';
import type { JobsWindow } from '../live/live-data';
import { steadyRows } from './steady-rows';

/** While `isEngaged`, rows keep their places. Another filter, sort or window starts afresh. */
export function useSteadyRows(jobs: JobsWindow | undefined, isEngaged: boolean) {
  const fresh = () => ({ jobs, key: JSON.stringify(jobs?.query), ...steadyRows([], jobs?.rows ?? []) });
  const [shown, setShown] = useState(fresh);
  let current = shown;
  if (shown.jobs !== jobs || (!isEngaged && shown.pending > 0)) {
    const holds = isEngaged && jobs && shown.key === JSON.stringify(jobs.query);
    const held = shown.rows.map(({ row }) => row);
    current = holds ? { ...shown, jobs, ...steadyRows(held, jobs.rows) } : fresh();
    setShown(current);
  }
  return { rows: current.rows, pending: current.pending, catchUp: () => setShown(fresh()) };
}
