import type { ActionName, JobActionName, QueueActionName } from '../api/actions';
import type { Action, JobAction, QueueAction } from './action';
import { deactivate } from './deactivate';
import { deleteJob } from './delete';
import { hold } from './hold';
import { moveQueue } from './move-queue';
import { reactivate } from './reactivate';
import { recreate } from './recreate';
import { releaseGate } from './release-gate';
import { resume } from './resume';
import { resumeQueue } from './resume-queue';
import { setPriority } from './set-priority';
import { stopQueue } from './stop-queue';

/** In the order of the menus. */
export const JOB_ACTIONS: Record<JobActionName, JobAction> = {
  hold,
  resume,
  'release-gate': releaseGate,
  deactivate,
  reactivate,
  'move-queue': moveQueue,
  'set-priority': setPriority,
  recreate,
  delete: deleteJob,
};

export const QUEUE_ACTIONS: Record<QueueActionName, QueueAction> = {
  'stop-queue': stopQueue,
  'resume-queue': resumeQueue,
};

export const ACTIONS: Record<ActionName, Action> = { ...JOB_ACTIONS, ...QUEUE_ACTIONS };

export const ACTION_NAMES = Object.keys(ACTIONS) as ActionName[];
export const JOB_ACTION_NAMES = Object.keys(JOB_ACTIONS) as JobActionName[];

export const isQueueAction = (action: ActionName): action is QueueActionName => action in QUEUE_ACTIONS;
