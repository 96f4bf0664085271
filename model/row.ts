import type { ActionName } from './api/actions';
import type { Resources } from './quantity';
import type { Note } from './verdict/notes';
import type { Reason } from './verdict/reasons';
import type { State } from './verdict/states';

/** Where a job stands at the second door. `suspended` and `unqueued` are outside Kueue. */
export type Activeness =
  'unqueued' | 'suspended' | 'unknown' | 'pending' | 'reserved' | 'admitted' | 'inactive' | 'finished';

export interface PodCounts {
  wanted: number;
  running: number;
  /** Behind any scheduling gate, Kueue's included. */
  gated: number;
  pending: number;
  succeeded: number;
  failed: number;
}

export interface RowRef {
  namespace: string;
  kind: string;
  name: string;
  uid: string;
}

/** One thing that is admitted as a unit, and the verdict on it. Times are RFC 3339. */
export interface Row extends RowRef {
  state: State;
  reason: Reason | null;
  summary: string;
  since: string;
  holder: string | null;
  owner: string | null;
  gates: readonly string[];
  notes: readonly Note[];
  queue: string | null;
  clusterQueue: string | null;
  priority: number | null;
  priorityClass: string | null;
  activeness: Activeness;
  pods: PodCounts;
  /** For all its Pods together, as exact decimals. */
  requests: Resources;
  created: string;
  /** It holds quota while nothing of it runs. */
  idle: boolean;
  /** The MultiKueue cluster that runs it. */
  worker: string | null;
  /** The action that answers the verdict, where there is one. */
  remedy: ActionName | null;
}

export const refOf = ({ namespace, kind, name, uid }: RowRef): RowRef => ({ namespace, kind, name, uid });
