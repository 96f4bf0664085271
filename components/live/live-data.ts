import { replaceEqualDeep } from '@tanstack/react-query';
import { applyDelta, type JobsPage } from '@/model/api/jobs';
import type { JobsQuery } from '@/model/api/query';
import type { StreamEvents, StreamView } from '@/model/api/stream';
import type { Needs } from './needs';

export type StreamEvent = {
  [K in keyof StreamEvents]: { type: K; data: StreamEvents[K] };
}[keyof StreamEvents];

export interface JobsWindow extends JobsPage {
  /** What it answers, which lags what is asked for until the next snapshot. */
  query: JobsQuery;
}

/** The last that the stream said of each thing. Whatever is unchanged keeps its identity. */
export interface LiveData extends Partial<
  Pick<StreamEvents, StreamView | 'status' | 'groups' | 'queueJobs'>
> {
  jobs?: JobsWindow;
  /** `query` lags what is asked for until the next event. */
  nodes?: { query: string; view: StreamEvents['nodes'] };
  job?: { key: string; detail: StreamEvents['job'] };
}

function reuseRows(old: JobsPage | undefined, page: JobsPage): JobsPage {
  const known = new Map(old?.rows.map((row) => [row.uid, row]));
  const rows = page.rows.map((row) => replaceEqualDeep(known.get(row.uid), row));
  return { total: page.total, rows, facets: replaceEqualDeep(old?.facets, page.facets) };
}

/** `needs` are those of the connection on which the event came. */
export function applyEvent(live: LiveData, event: StreamEvent, needs: Needs): LiveData {
  switch (event.type) {
    case 'ping':
      return live;
    case 'snapshot':
      return needs.jobs
        ? { ...live, jobs: { ...reuseRows(live.jobs, event.data), query: needs.jobs } }
        : live;
    case 'delta':
      if (!needs.jobs || !live.jobs) return live;
      return { ...live, jobs: { ...applyDelta(live.jobs, event.data), query: needs.jobs } };
    case 'job':
      return { ...live, job: replaceEqualDeep(live.job, { key: needs.job ?? '', detail: event.data }) };
    case 'nodes':
      return { ...live, nodes: replaceEqualDeep(live.nodes, { query: needs.nodes ?? '', view: event.data }) };
    case 'status':
      // The clock is kept apart, so that time alone redraws nothing.
      return { ...live, status: replaceEqualDeep(live.status, { ...event.data, now: '' }) };
    default:
      return { ...live, [event.type]: replaceEqualDeep(live[event.type], event.data) };
  }
}

/** What is no longer asked for would go out of date unnoticed. */
export function keepNeeded(live: LiveData, needs: Needs): LiveData {
  const kept: (keyof LiveData)[] = ['status', ...(needs.views ?? [])];
  if (needs.jobs) kept.push('jobs');
  if (needs.by) kept.push('groups');
  if (needs.job) kept.push('job');
  if (needs.queueJobs) kept.push('queueJobs');
  if (needs.nodes) kept.push('nodes');
  return Object.fromEntries(kept.map((name) => [name, live[name]]));
}
