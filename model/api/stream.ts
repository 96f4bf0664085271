import type { JobDetail } from './detail';
import type { GatesView } from './gates';
import type { JobsDelta, JobsPage } from './jobs';
import type { NodesView } from './nodes';
import type { GroupsView, Overview } from './overview';
import type { OwnersView } from './owners';
import type { QueueJobs, QueuesView } from './queues';

/** A kind whose objects are not known. Verdicts never read that as "no such object". */
export interface Gap {
  kind: string;
  cause: 'forbidden' | 'absent' | 'not-captured' | 'failing';
  message: string;
}

/** `GET /api/v1/status`, and the stream's `status`. */
export interface Status {
  /** `stale`: the rows are as of `staleSince`, and the server keeps trying. */
  state: 'loading' | 'live' | 'stale' | 'snapshot';
  /** The cluster's clock, or a snapshot's time. Count ages from this, never from the browser's clock. */
  now: string;
  staleSince: string | null;
  /** What is failing, while loading or stale. */
  problem: string | null;
  /** The kubeconfig context, or the snapshot's file name. */
  source: string;
  kubernetesVersion: string | null;
  /** The API version in use; `null` without Kueue. */
  kueue: string | null;
  gaps: Gap[];
  /** Whether a controller holds the Lease, and so enforces the active label. */
  controller: 'active' | 'none' | 'unknown';
  readOnly: boolean;
  /** `null` with `--auth none`. */
  user: string | null;
  /** Set where the cluster is asked to act not as `user`, but as a fixed user with these of their groups. */
  delegate: { user: string; groups: readonly string[] } | null;
  /** In how many namespaces the user may see jobs. */
  access: 'all' | 'some' | 'none';
}

/**
 * Every answer names the signed-in user in this header, percent-encoded. A request that sends it back is refused
 * with `OTHER_USER_STATUS`, and does nothing, if the credentials are now someone else's.
 */
export const USER_HEADER = 'Gatehouse-User';
export const OTHER_USER_STATUS = 412;

export const STREAM_VIEWS = ['overview', 'gates', 'owners', 'queues'] as const;
export type StreamView = (typeof STREAM_VIEWS)[number];

/** The server sends something at least this often. */
export const PING_MS = 2000;

/**
 * The events of `GET /api/v1/stream`. Besides the query of `/api/v1/jobs` it takes:
 * `views` (a comma list of `STREAM_VIEWS`), `by` (a grouping, for `groups`), `job` (`namespace/kind/name`),
 * `queueJobs` (a ClusterQueue), `nodes` (the query string of `/api/v1/nodes`, which may be empty) and
 * `once=true` (end after the first of each, for polling).
 * Views come whole, at once and then whenever they change. Until the first lists are in, only `status` and `ping` come.
 */
export interface StreamEvents {
  status: Status;
  ping: { now: string };
  snapshot: JobsPage;
  delta: JobsDelta;
  overview: Overview;
  gates: GatesView;
  owners: OwnersView;
  queues: QueuesView;
  groups: GroupsView;
  queueJobs: QueueJobs;
  nodes: NodesView;
  /** `null` while there is no such job, or the user may not see it. */
  job: JobDetail | null;
}

/** The body of every 4xx and 5xx, as `application/problem+json`. */
export interface Problem {
  title: string;
  status: number;
  detail: string;
}
