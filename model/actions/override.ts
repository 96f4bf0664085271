/** `deactivate` and `reactivate`: the operator's word on the Workload, which the label cannot undo. */
import { isOurHold, kueueDeactivation } from '../activeness/deactivation';
import { sliceToStopFirst } from '../activeness/slices';
import { NO_ANNOTATIONS_OF_OURS, guardedPatch, writeFor } from '../activeness/writes';
import type { Change } from '../api/actions';
import { isPodGroup, liveWorkload, type Subject } from '../join/subject';
import { ACTIVE_LABEL, DEACTIVATED_BY, HOLD_CONDITION, HOLD_RECORD } from '../names';
import type { Workload } from '../objects/types';
import { conditionOf, holdsQuota, isUnfinished, requeueBlock, standing } from '../objects/workload';
import { labelSaysFalse } from '../verdict/facts';
import { conditionPatch, mergePatch } from './change';
import { stoppingPods } from './hold';
import { make, refuse, sentences, unchanged, type Plan, type PlanContext } from './plan';

const noWorkload = (subject: Subject) =>
  refuse(
    subject.workloadsSeen || subject.withoutKueue
      ? 'It has no unfinished Workload.'
      : 'Its Workload cannot be seen.',
  );

const unmark = (workload: Workload, now: number) =>
  conditionOf(workload, HOLD_CONDITION) ? [writeFor('unmark', workload, now)] : [];

export function planDeactivate(subject: Subject, { now }: PlanContext): Plan {
  if (subject.kind === 'Pod' || isPodGroup(subject))
    return refuse('Deactivating its Workload would delete the Pods for good.');
  if (!liveWorkload(subject)) return noWorkload(subject);
  const changes = subject.workloads
    .filter((workload) => isUnfinished(workload) && (workload.active || isOurHold(workload)))
    .flatMap((workload) => [
      guardedPatch(
        workload,
        workload.active ? 'Set spec.active to false' : 'Take the hold over from the label',
        { [DEACTIVATED_BY]: null, [HOLD_RECORD]: null },
        false,
      ),
      ...unmark(workload, now),
    ]);
  if (changes.length === 0) return unchanged('Its Workload is already inactive.');
  return make(
    changes,
    sentences(
      stoppingPods(subject),
      'It stays inactive until an operator reactivates it; the label cannot undo this.',
    ),
    { stopsFirst: sliceToStopFirst(subject.workloads) },
  );
}

function reactivation(workload: Workload, now: number): Change[] {
  const repair = () =>
    conditionPatch(
      workload,
      'Requeued',
      'Rewrite the reason of Requeued to Deactivated, so that Kueue queues it again',
      (path) => [
        { op: 'test', path: `${path}/reason`, value: requeueBlock(workload)?.reason },
        { op: 'replace', path: `${path}/reason`, value: 'Deactivated' },
      ],
    );
  const repairs = requeueBlock(workload) ? [repair()] : [];
  if (workload.active) return repairs;
  // The repair comes first, so that it is never active and blocked. That also outdates the version that we read.
  const resourceVersion = repairs.length > 0 ? undefined : workload.resourceVersion;
  const activation = mergePatch(workload, 'Set spec.active to true', {
    metadata: { resourceVersion, annotations: NO_ANNOTATIONS_OF_OURS },
    spec: { active: true },
  });
  return [...repairs, activation, ...unmark(workload, now)];
}

export function planReactivate(subject: Subject, { now }: PlanContext): Plan {
  const workload = liveWorkload(subject);
  if (!workload) return noWorkload(subject);
  const changes = subject.workloads.filter(isUnfinished).flatMap((slice) => reactivation(slice, now));
  if (changes.length === 0) return unchanged('Its Workload is already active.');
  if (labelSaysFalse(subject)) return refuse(`Its label ${ACTIVE_LABEL} is false. Remove the label first.`);
  if (isOurHold(workload) && !subject.root)
    return refuse('It is held by a label, on an owner that cannot be read.');
  const target = standing(workload, 'DeactivationTarget');
  if (workload.pastTimeLimit || target?.reason === 'MaximumExecutionTimeExceeded') {
    return refuse('It is past its time limit, so Kueue would deactivate it again at once. Submit it again.');
  }
  if (target || (holdsQuota(workload) && kueueDeactivation(workload)))
    return refuse('Kueue is still deactivating it. Try again once it has stopped.');
  const retries = kueueDeactivation(workload) && 'Whatever made Kueue give up on it may happen again.';
  return make(changes, sentences('It goes back into its queue, and starts when Kueue admits it.', retries));
}
