/** The write that each step of the active label stands for. */
import { conditionPatch, jsonPatch, mergePatch } from '../actions/change';
import type { Change } from '../api/actions';
import {
  ACTIVE_LABEL,
  DEACTIVATED_BY,
  HELD_AT_CREATION,
  HELD_BY_LABEL,
  HOLD_CONDITION,
  HOLD_RECORD,
  LABEL_PREDATES_CONTROLLER,
} from '../names';
import type { Workload } from '../objects/types';
import { conditionOf } from '../objects/workload';
import { iso } from '../wording';
import { MARK_REASONS, type Step } from './steps';

export const NO_ANNOTATIONS_OF_OURS = {
  [DEACTIVATED_BY]: null,
  [HOLD_RECORD]: null,
  [LABEL_PREDATES_CONTROLLER]: null,
};

/** Refused unless the Workload is still exactly as it was judged. */
export const guardedPatch = (
  workload: Workload,
  description: string,
  annotations: object,
  active?: boolean,
) =>
  mergePatch(workload, description, {
    metadata: { resourceVersion: workload.resourceVersion, annotations },
    ...(active !== undefined && { spec: { active } }),
  });

function hold(workload: Workload, again: boolean): Change {
  const { requeue, generation } = workload;
  // What an earlier hold saved may not have been put back yet.
  const saved = workload.hold?.requeue;
  const count = Math.max(requeue?.count ?? 0, saved?.count ?? 0);
  const due = Math.max(requeue?.at ?? 0, saved?.at ?? 0);
  const record = {
    generation: generation && generation + 1,
    ...(again && { again }),
    ...(count + due > 0 && { requeueState: { count, ...(due > 0 && { requeueAt: iso(due) }) } }),
  };
  const annotations = {
    ...(workload.labelPredatesController && NO_ANNOTATIONS_OF_OURS),
    [DEACTIVATED_BY]: HELD_BY_LABEL,
    [HOLD_RECORD]: JSON.stringify(record),
  };
  return guardedPatch(workload, 'Deactivate the Workload for the label', annotations, false);
}

function setMarker(
  workload: Workload,
  status: 'True' | 'False',
  reason: string,
  message: string,
  now: number,
): Change {
  const value = { type: HOLD_CONDITION, status, reason, message, lastTransitionTime: iso(now) };
  const description = `Set the condition ${HOLD_CONDITION}=${status}`;
  if (conditionOf(workload, HOLD_CONDITION))
    return conditionPatch(workload, HOLD_CONDITION, description, (path) => [{ op: 'replace', path, value }]);
  if (workload.conditions.length > 0)
    return jsonPatch(workload, description, [{ op: 'add', path: '/status/conditions/-', value }]);
  return mergePatch(workload, description, {
    metadata: { resourceVersion: workload.resourceVersion },
    status: { conditions: [value] },
  });
}

export function writeFor(step: Step, workload: Workload, now: number): Change {
  switch (step) {
    case 'hold':
    case 'hold-again':
      return hold(workload, step === 'hold-again');
    case 'mark':
      return setMarker(
        workload,
        'True',
        workload.hold?.again ? MARK_REASONS.heldAgain : MARK_REASONS.held,
        `The owner has the label ${ACTIVE_LABEL}=false`,
        now,
      );
    case 'give-up':
      return setMarker(
        workload,
        'False',
        MARK_REASONS.givenUp,
        `Reactivated twice against the label ${ACTIVE_LABEL}=false; not held again`,
        now,
      );
    case 'resume':
      // The record stays until the retry count is back, which Kueue would clear from an inactive Workload.
      return guardedPatch(
        workload,
        'Reactivate the Workload',
        workload.hold?.requeue?.count ? { [DEACTIVATED_BY]: null } : NO_ANNOTATIONS_OF_OURS,
        true,
      );
    case 'restore-retries':
      return mergePatch(workload, "Put back Kueue's retry count", {
        metadata: { resourceVersion: workload.resourceVersion },
        status: { requeueState: { count: workload.hold?.requeue?.count } },
      });
    case 'unmark':
      return conditionPatch(workload, HOLD_CONDITION, `Remove the condition ${HOLD_CONDITION}`, (path) => [
        { op: 'remove', path },
      ]);
    case 'forget':
      return guardedPatch(workload, "Remove Gatehouse's annotations", NO_ANNOTATIONS_OF_OURS);
  }
}

export const unmarkIfMarked = (workload: Workload, now: number) =>
  conditionOf(workload, HOLD_CONDITION) ? [writeFor('unmark', workload, now)] : [];

export const exemptFromLabel = (workload: Workload) =>
  mergePatch(workload, 'Note that the label is older than the controller', {
    metadata: { annotations: { [LABEL_PREDATES_CONTROLLER]: 'true' } },
  });

/** The admission patch that holds a Workload as it is created. */
export function holdAtCreation(annotations: object | undefined) {
  return [
    { op: 'add', path: '/spec/active', value: false },
    {
      op: 'add',
      path: '/metadata/annotations',
      value: { ...annotations, [DEACTIVATED_BY]: HELD_AT_CREATION },
    },
  ];
}
