/** The routes under `/api/v1/jobs/{namespace}/{kind}/{name}`. */
import { pipeline } from 'node:stream/promises';
import { addressOf } from '@/model/actions/change';
import type { Offer } from '@/model/api/actions';
import { LOG_LIMITS } from '@/model/api/detail';
import { wholeNumber } from '@/model/api/query';
import { isPodGroup } from '@/model/join/subject';
import { PODS, resourcePath } from '@/model/resources';
import { offersFor } from '../actions/offers';
import type { Principal } from '../auth/authenticator';
import { eventsOf } from '../evidence/events';
import { manifestsOf } from '../evidence/manifests';
import { positionOf } from '../evidence/position';
import { isAllowed } from '../kube/access-review';
import { HttpError } from './problem';
import { keepAuthenticating } from './recheck';
import type { Call } from './services';
import { STREAM_HEADERS } from './streams';

/** How often a followed log's right is reviewed, and for how long one answer counts if the next does not come. */
const LOG_RIGHT_MS = { renew: 3000, expire: 15_000 };

function jobOf({ params: { namespace = '', kind = '', name = '' }, query, reports, principal }: Call) {
  const [job] = reports.find({ namespace, kind, name, uid: query.get('uid') ?? undefined }, principal.viewer);
  if (!job) throw new HttpError(404, 'There is no such job, or you may not see it.');
  return job;
}

function liveCluster({ source: { cluster }, principal: { client } }: Call) {
  if (!cluster || !client)
    throw new HttpError(409, 'This needs a live cluster, and Gatehouse is showing a snapshot.');
  return { cluster, client };
}

function podOf(call: Call) {
  const pod = jobOf(call).subject.pods.find(({ name }) => name === call.query.get('pod'));
  if (!pod) throw new HttpError(404, 'This job has no such Pod.');
  return pod;
}

export const detail = (call: Call) => call.reports.detail(jobOf(call), call.principal.viewer);

export async function offers(call: Call): Promise<{ offers: Offer[] }> {
  const job = jobOf(call);
  if (!call.actions) return { offers: [] };
  const { client } = liveCluster(call);
  return { offers: await offersFor(job, { ...call.principal, client }, call.actions.sources) };
}

export async function position(call: Call) {
  const { viewer, client } = call.principal;
  const answer = await positionOf(jobOf(call), call.source.store.visibleTo(viewer), client);
  if (!answer) throw new HttpError(404, 'This job waits in no ClusterQueue.');
  return answer;
}

export const events = (call: Call) => eventsOf(jobOf(call).subject, liveCluster(call).client, call.signal);

export function manifests(call: Call) {
  const { subject } = jobOf(call);
  const { cluster, client } = liveCluster(call);
  const { apiVersion, kind, namespace, name, uid } = subject;
  const own = isPodGroup(subject) || kind === 'Workload' ? [] : [{ apiVersion, kind, namespace, name, uid }];
  const addresses = call.query.has('pod')
    ? [addressOf(podOf(call))]
    : [...own, ...subject.workloads.map(addressOf)];
  return manifestsOf(addresses, cluster, client);
}

/** The API server checks the right to a log only when it is opened. */
function logRightCheck({ namespace, name }: { namespace: string; name: string }) {
  const permission = { verb: 'get', group: '', resource: 'pods', subresource: 'log', namespace, name };
  let askedAt = performance.now();
  let allowedAt = askedAt;
  return async ({ client }: Principal) => {
    const now = performance.now();
    if (now - allowedAt > LOG_RIGHT_MS.expire) throw new HttpError(503, 'The cluster does not answer.');
    if (now - askedAt < LOG_RIGHT_MS.renew) return;
    askedAt = now;
    if (!client || !(await isAllowed(client, permission))) throw new HttpError(403, 'The right has ended.');
    allowedAt = Math.max(allowedAt, now);
  };
}

export async function logs(call: Call): Promise<undefined> {
  const { query, response, streams, principal, signal } = call;
  const pod = podOf(call);
  const { client } = liveCluster(call);
  const path = resourcePath(PODS, pod.namespace, pod.name, 'log');
  const container = query.get('container') || pod.containers[0];
  const follow = query.get('follow') === 'true';
  const tailLines = wholeNumber(
    'tailLines',
    query.get('tailLines') || String(LOG_LIMITS.defaultLines),
    LOG_LIMITS.maxLines,
  );
  streams.add(response, principal.user);
  const log = await client.open('GET', path, {
    query: {
      container,
      follow,
      previous: query.get('previous') === 'true',
      tailLines,
      limitBytes: LOG_LIMITS.maxBytes,
    },
    accept: '*/*',
    signal,
    ...(follow && { idleMs: 0 }),
  });
  response.writeHead(200, { 'Content-Type': 'text/plain; charset=utf-8', ...STREAM_HEADERS }).flushHeaders();
  // A reset, since nginx would pass a plain close on as the log's own end.
  keepAuthenticating(call, logRightCheck(pod), () => response.socket?.resetAndDestroy());
  await pipeline(log, response).catch(() => {});
  return undefined;
}
