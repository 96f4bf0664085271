import { parseNodesQuery } from '@/model/api/nodes';
import { GROUPINGS } from '@/model/api/overview';
import { JOBS_PARAMS, oneOf, parseJobsQuery, refuseUnknownParams } from '@/model/api/query';
import { PING_MS, STREAM_VIEWS, type StreamEvents } from '@/model/api/stream';
import { UserError } from '@/model/errors';
import { groupsView } from '@/model/views/groups';
import { queueJobs } from '@/model/views/queue-order';
import { iso } from '@/model/wording';
import type { Viewer } from '../store/viewer';
import { nodesReport } from '../views/nodes';
import { keepAuthenticating } from './recheck';
import { statusFor, type Call } from './services';
import { STREAM_HEADERS } from './streams';

type Send = (event: keyof StreamEvents, json: string) => void;

/** A reader this far behind is dropped. It gets a new snapshot when it reconnects. */
const MAX_BACKLOG_BYTES = 2 * 2 ** 20;
const VIEW_INTERVAL_MS = 500;
const DETAIL_INTERVAL_MS = 50;

const PARAMS = [...JOBS_PARAMS, 'views', 'by', 'job', 'queueJobs', 'nodes', 'once'];

function parseInterests(query: URLSearchParams) {
  refuseUnknownParams(query, PARAMS);
  const [by, job, nodes] = [query.get('by'), query.get('job'), query.get('nodes')];
  const [namespace, kind, name, ...extra] = job?.split('/') ?? [];
  if (job && (namespace === undefined || !kind || !name || extra.length > 0))
    throw new UserError('job must be namespace/kind/name.');
  return {
    jobs: parseJobsQuery(query),
    views: [...new Set(query.get('views')?.split(',').filter(Boolean))].map((view) =>
      oneOf('views', view, STREAM_VIEWS),
    ),
    by: by ? oneOf('by', by, GROUPINGS) : undefined,
    job: namespace !== undefined && kind && name ? { namespace, kind, name } : undefined,
    clusterQueue: query.get('queueJobs'),
    nodes: nodes === null ? undefined : parseNodesQuery(new URLSearchParams(nodes)),
    once: query.get('once') === 'true',
  };
}

/** Returns the function that ends all of it. */
function follow(
  { tables, topics, reports, source }: Call,
  interests: ReturnType<typeof parseInterests>,
  viewer: Viewer,
  send: Send,
) {
  const { jobs, views, by, job, clusterQueue, nodes } = interests;
  const stops = [tables.follow(jobs, viewer, send)];
  const topic = <E extends keyof StreamEvents>(event: E, about: unknown, compute: () => StreamEvents[E]) => {
    const interval = event === 'job' ? DETAIL_INTERVAL_MS : VIEW_INTERVAL_MS;
    stops.push(
      topics.follow(JSON.stringify([viewer.key, event, about]), interval, compute, (json) =>
        send(event, json),
      ),
    );
  };
  if (job)
    topic(
      'job',
      job,
      () => reports.find(job, viewer).map((found) => reports.detail(found, viewer))[0] ?? null,
    );
  for (const view of views) topic(view, null, () => reports[view](viewer));
  if (by)
    topic('groups', [by, jobs.filter], () =>
      groupsView(tables.matching(jobs.filter, jobs.sort, viewer), by, jobs.filter),
    );
  if (clusterQueue)
    topic('queueJobs', clusterQueue, () => queueJobs(source.store.visibleTo(viewer), clusterQueue));
  if (nodes) topic('nodes', nodes, () => nodesReport(source.store, viewer, nodes));
  return () => stops.forEach((stop) => stop());
}

export function serveEventStream(call: Call): void {
  const { response, source, streams } = call;
  const interests = parseInterests(call.query);
  let { principal } = call;
  streams.add(response, principal.user);
  response.writeHead(200, { 'Content-Type': 'text/event-stream; charset=utf-8', ...STREAM_HEADERS });
  const send: Send = (event, json) => {
    if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy();
    else if (!response.writableEnded) response.write(`event: ${event}\ndata: ${json}\n\n`);
  };

  let followed: { viewer: string; stop: () => void } | undefined;
  let sentStatus = '';
  const refresh = () => {
    if (response.destroyed) return;
    const { viewer } = principal;
    // Rows first, so that "live" is never said of rows that were not yet sent.
    if (source.store.isOpen && followed?.viewer !== viewer.key) {
      followed?.stop();
      followed = { viewer: viewer.key, stop: follow(call, interests, viewer, send) };
    }
    const status = statusFor(call, principal);
    const comparable = JSON.stringify({ ...status, now: null });
    if (comparable !== sentStatus) send('status', JSON.stringify(status));
    sentStatus = comparable;
  };

  keepAuthenticating(
    call,
    (current) => {
      principal = current;
      refresh();
    },
    // The reconnect gets the refusal as a status that the page can act on.
    () => response.end(),
  );
  const pinger = setInterval(() => {
    send('ping', JSON.stringify({ now: iso(source.now()) }));
    refresh();
  }, PING_MS);
  const unsubscribe = source.onStatus(refresh);
  response.once('close', () => {
    clearInterval(pinger);
    unsubscribe();
    followed?.stop();
  });
  refresh();
  if (interests.once) response.end();
}
