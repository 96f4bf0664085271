import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { parseActionRequest } from '@/model/api/action-request';
import type { ActionResponse } from '@/model/api/actions';
import type { TargetList } from '@/model/api/jobs';
import { GROUPINGS } from '@/model/api/overview';
import { oneOf, parseJobsQuery } from '@/model/api/query';
import { refOf, type Row } from '@/model/row';
import { CSV_HEADER, csvLine } from '@/model/views/csv';
import { groupsView } from '@/model/views/groups';
import { queueJobs } from '@/model/views/queue-order';
import { readJson } from './body';
import { serveEventStream } from './event-stream';
import * as job from './job-routes';
import { HttpError } from './problem';
import { statusFor, type Call } from './services';

export interface Route {
  method: 'GET' | 'POST';
  /** Under `/api/v1`. */
  path: string;
  /** Returns the JSON body, or nothing if it has answered by itself. */
  handle(call: Call): unknown;
  /** It has something to say before the first lists are in. */
  whileLoading?: true;
}

const ROWS_PER_CHUNK = 500;

function matching({ tables, query, principal }: Call): readonly Row[] {
  const { filter, sort } = parseJobsQuery(query);
  return tables.matching(filter, sort, principal.viewer);
}

async function exportRows(call: Call): Promise<void> {
  const format = oneOf('format', call.query.get('format') ?? 'csv', ['csv', 'json']);
  const rows = matching(call).slice();
  function* chunks() {
    // Without the byte-order mark, Excel reads UTF-8 as Latin-1.
    yield format === 'csv' ? `\uFEFF${CSV_HEADER}` : `{"total":${rows.length},"rows":[`;
    for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
      const part = rows.slice(start, start + ROWS_PER_CHUNK);
      yield format === 'csv'
        ? part.map(csvLine).join('')
        : `${start > 0 ? ',' : ''}${JSON.stringify(part).slice(1, -1)}`;
    }
    if (format === 'json') yield ']}\n';
  }
  call.response.writeHead(200, {
    'Content-Type': format === 'csv' ? 'text/csv; charset=utf-8' : 'application/json',
    'Content-Disposition': `attachment; filename="gatehouse-jobs.${format}"`,
    'Cache-Control': 'no-store',
  });
  await pipeline(Readable.from(chunks()), call.response).catch(() => {});
}

function groups(call: Call) {
  return groupsView(
    matching(call),
    oneOf('by', call.query.get('by') ?? 'cause', GROUPINGS),
    parseJobsQuery(call.query).filter,
  );
}

async function act({ request, actions, principal, signal }: Call): Promise<ActionResponse> {
  const body = parseActionRequest(await readJson(request));
  const { client } = principal;
  if (!actions || !client) throw new HttpError(403, 'This Gatehouse is read-only.');
  return { results: await actions.run(body, { ...principal, client }, signal) };
}

const JOB = '/jobs/{namespace}/{kind}/{name}';

/** Every API route. All are authenticated, and answer only from what the caller's viewer may see. */
export const ROUTES: readonly Route[] = [
  { method: 'GET', path: '/status', handle: (call) => statusFor(call, call.principal), whileLoading: true },
  { method: 'GET', path: '/stream', handle: serveEventStream, whileLoading: true },
  {
    method: 'GET',
    path: '/jobs',
    handle: ({ tables, query, principal }) => tables.page(parseJobsQuery(query), principal.viewer),
  },
  { method: 'GET', path: JOB, handle: job.detail },
  { method: 'GET', path: `${JOB}/offers`, handle: job.offers },
  { method: 'GET', path: `${JOB}/position`, handle: job.position },
  { method: 'GET', path: `${JOB}/events`, handle: job.events },
  { method: 'GET', path: `${JOB}/manifests`, handle: job.manifests },
  { method: 'GET', path: `${JOB}/logs`, handle: job.logs },
  { method: 'GET', path: '/targets', handle: (call): TargetList => ({ targets: matching(call).map(refOf) }) },
  { method: 'GET', path: '/export', handle: exportRows },
  { method: 'GET', path: '/groups', handle: groups },
  {
    method: 'GET',
    path: '/overview',
    handle: ({ reports, principal }) => reports.overview(principal.viewer),
  },
  { method: 'GET', path: '/gates', handle: ({ reports, principal }) => reports.gates(principal.viewer) },
  { method: 'GET', path: '/owners', handle: ({ reports, principal }) => reports.owners(principal.viewer) },
  { method: 'GET', path: '/queues', handle: ({ reports, principal }) => reports.queues(principal.viewer) },
  {
    method: 'GET',
    path: '/queues/{clusterQueue}',
    handle: ({ source, principal, params }) =>
      queueJobs(source.store.visibleTo(principal.viewer), params.clusterQueue ?? ''),
  },
  { method: 'POST', path: '/actions', handle: act },
];
