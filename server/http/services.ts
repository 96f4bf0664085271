import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Status } from '@/model/api/stream';
import { isKnownKind } from '@/model/resources';
import { iso, isoOrNull } from '@/model/wording';
import type { Actions } from '../actions/actions';
import type { Authenticator, Principal } from '../auth/authenticator';
import type { Log } from '../log';
import type { Metrics } from '../metrics/metrics';
import type { Source } from '../source/source';
import type { Reports } from '../views/reports';
import type { Tables } from '../views/tables';
import type { Topics } from '../views/topics';
import type { Streams } from './streams';

export interface Services {
  source: Source;
  tables: Tables;
  topics: Topics;
  reports: Reports;
  streams: Streams;
  auth: Authenticator;
  /** `undefined` when read-only. */
  actions: Actions | undefined;
  metrics: Metrics;
  log: Log;
}

/** One authenticated API request. */
export interface Call extends Services {
  request: IncomingMessage;
  response: ServerResponse;
  query: URLSearchParams;
  params: Record<string, string>;
  principal: Principal;
  /** Aborted when the connection closes. */
  signal: AbortSignal;
}

export function statusFor(
  { source, reports, actions }: Services,
  { user, delegate = null, access, viewer }: Principal,
): Status {
  const { state, staleSince, problem, kubernetesVersion, kueue, gaps } = source.status();
  return {
    state,
    now: iso(source.now()),
    staleSince: isoOrNull(staleSince),
    // The API server's message may name a namespace or an object.
    problem: problem === undefined ? null : viewer.unrestricted ? problem : 'The cluster is not answering.',
    source: source.name,
    kubernetesVersion: kubernetesVersion ?? null,
    kueue: kueue ?? null,
    // Any other kind was learnt from some tenant's objects.
    gaps: viewer.unrestricted
      ? gaps
      : gaps.filter(({ kind, cause }) => cause !== 'absent' && isKnownKind(kind)),
    controller: reports.controller(),
    readOnly: actions === undefined,
    user,
    delegate,
    access,
  };
}
