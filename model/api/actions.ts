import type { RowRef } from '../row';

export const JOB_ACTIONS = [
  'hold',
  'resume',
  'release-gate',
  'deactivate',
  'reactivate',
  'move-queue',
  'set-priority',
  'recreate',
  'delete',
] as const;
/** Their targets have the kind `ClusterQueue` (with an empty namespace) or `LocalQueue`. */
export const QUEUE_ACTIONS = ['stop-queue', 'resume-queue'] as const;

export type JobActionName = (typeof JOB_ACTIONS)[number];
export type ActionName = JobActionName | (typeof QUEUE_ACTIONS)[number];

export const ACTION_INFO: Record<ActionName, { label: string; meaning: string }> = {
  hold: { label: 'Hold', meaning: 'Stop the job and keep it from starting' },
  resume: { label: 'Resume', meaning: 'Undo a hold' },
  'release-gate': { label: 'Release gate', meaning: 'Remove one gate from the job or its Pods' },
  deactivate: { label: 'Deactivate', meaning: "An operator's stop, which the label cannot undo" },
  reactivate: { label: 'Reactivate', meaning: 'Let Kueue admit its Workload again' },
  'move-queue': { label: 'Move to queue', meaning: 'Queue it in another LocalQueue' },
  'set-priority': { label: 'Set priority', meaning: 'Give it a WorkloadPriorityClass' },
  recreate: { label: 'Recreate', meaning: 'Replace it with a copy under another controller' },
  delete: { label: 'Delete', meaning: 'Delete the job and its Pods' },
  'stop-queue': { label: 'Stop queue', meaning: 'Admit nothing more from this queue' },
  'resume-queue': { label: 'Resume queue', meaning: 'Admit from this queue again' },
};

export const MAX_TARGETS = 5000;

export interface Target extends Omit<RowRef, 'uid'> {
  uid?: string;
  /** For `release-gate`: only the Pods with these UIDs. */
  pods?: string[];
}

export type ActionSpec =
  | { action: 'hold' | 'resume' | 'deactivate' | 'reactivate' | 'delete' | 'resume-queue' }
  | { action: 'release-gate'; gate: string }
  | { action: 'move-queue'; queue: string }
  | { action: 'set-priority'; priorityClass: string }
  | { action: 'recreate'; managedBy: string }
  | { action: 'stop-queue'; drain?: boolean };

/** `POST /api/v1/actions`. */
export type ActionRequest = ActionSpec & { targets: Target[]; dryRun?: boolean; comment?: string };

export const OUTCOMES = [
  'applied',
  'previewed',
  'unchanged',
  'refused',
  'forbidden',
  'conflict',
  'failed',
] as const;
export type ActionOutcome = (typeof OUTCOMES)[number];

/** One write to one object. */
export interface Change extends RowRef {
  apiVersion: string;
  verb: 'patch' | 'create' | 'delete';
  subresource?: 'status';
  patchType?: 'json' | 'merge';
  /** The patch, the new object or the delete options, exactly as sent. */
  body: unknown;
  /** The name of a Workload that must have finished before this is sent. */
  after?: string;
  description: string;
}

export interface ChangeResult extends Change {
  outcome: ActionOutcome;
  /** Why this object was not changed. */
  message?: string;
  /** The same write as a shell command. */
  kubectl: string;
}

export interface ActionResult extends Target {
  /** `applied` only if every change was. After a partial failure, `changes` tells which were. */
  outcome: ActionOutcome;
  /** The consequence ("Stops 3 running Pods."), or why nothing was done. */
  message: string;
  changes: ChangeResult[];
  irreversible?: boolean;
  /** For `stop-queue` with `drain`: the jobs that lose their quota. */
  evicts?: RowRef[];
}

export interface ActionResponse {
  results: ActionResult[];
}

/** `GET /api/v1/jobs/{namespace}/{kind}/{name}/offers`: one per job action, and one per gate for `release-gate`. */
export interface Offer {
  action: JobActionName;
  gate?: string;
  /** Why the action does not apply to this job. */
  refusal: string | null;
  /** The right that the user lacks, such as `patch pods in team-a`. */
  missingPermission: string | null;
}
