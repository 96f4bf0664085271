import { saysFalse } from '../activeness/label';
import { sliceToStopFirst } from '../activeness/slices';
import { hasGivenUp } from '../activeness/steps';
import { writeFor } from '../activeness/writes';
import type { Change } from '../api/actions';
import { rootJob, type Subject } from '../join/subject';
import { ACTIVE_LABEL, HOLD_CONDITION } from '../names';
import type { Job, Owner, Workload } from '../objects/types';
import { isUnfinished, standing } from '../objects/workload';
import { isUnderKueue } from '../verdict/facts';
import type { JobAction } from './action';
import { atVersion, setLabel } from './change';
import {
  NO_ENFORCER,
  hasStopped,
  holdable,
  mayIgnoreSuspend,
  noSuspendField,
  setSuspend,
  suspendFieldOf,
} from './holding';
import { make, refuse, unchanged, type Plan } from './plan';
import { sentences } from './sentences';
import { costOfStopping } from './stopping';

const NOTHING_RUNS = 'No Pod runs now.';

function holdSteps(workload: Workload, now: number): Change[] {
  if (!workload.active || standing(workload, 'DeactivationTarget')) return [];
  const canMark = workload.conditions.length > 0 && !standing(workload, HOLD_CONDITION);
  return [
    // Kueue rewrites an active Workload's status all the time, which would fail a copied command that names a version.
    atVersion(writeFor('hold', workload, now), undefined),
    ...(canMark ? [writeFor('mark', { ...workload, hold: undefined }, now)] : []),
  ];
}

function planSuspension(subject: Subject, root: Job | Owner): Plan {
  const field = suspendFieldOf(root);
  if (!field) return noSuspendField(subject, root);
  if (root.suspended) return unchanged('It is already suspended.');
  if (root.type === 'Owner' && root.suspendProblem) return refuse(`${root.suspendProblem}.`);
  const { message, ...cost } = field.stopsPods
    ? costOfStopping(subject)
    : { message: 'The Pods that run are left to finish, and no new one starts.', promise: {} };
  return make({
    changes: [setSuspend(root, field.path, true)],
    message: sentences(
      message || NOTHING_RUNS,
      'It stays suspended until it is resumed.',
      mayIgnoreSuspend(root),
    ),
    ...cost,
  });
}

export const hold: JobAction = {
  label: 'Hold',
  meaning: 'Stop the job and keep it from starting',
  rights: [['patch', 'own']],
  order: 'quota-last',
  showsEffect: hasStopped,

  plan(subject, _options, { controller, now }) {
    const root = holdable(subject);
    if (!('type' in root)) return root;
    if (rootJob(subject)?.recreation || !isUnderKueue(subject)) return planSuspension(subject, root);
    const { message, ...cost } = costOfStopping(subject);
    const workloads = subject.workloads.filter(isUnfinished);
    const enforced = controller === 'active';
    if (!enforced && workloads.length === 0)
      return refuse(`${NO_ENFORCER}, and no Workload of this job can be seen.`);
    // The controller leaves these alone until a person confirms.
    const ours = workloads.filter(
      (workload) => !enforced || workload.labelPredatesController || hasGivenUp(workload),
    );
    const changes = [
      ...(saysFalse(root.activeLabel) ? [] : [setLabel(root, ACTIVE_LABEL, 'false')]),
      ...ours.flatMap((workload) => holdSteps(workload, now)),
    ];
    if (changes.length === 0) return unchanged('It is already held.');
    return make({
      changes,
      message: sentences(message || NOTHING_RUNS, 'Kueue will not admit it until it is resumed.'),
      ...cost,
      stopsFirst: sliceToStopFirst(workloads),
      withoutWorkloadRights: enforced ? undefined : `${NO_ENFORCER}, and you may not change its Workload.`,
    });
  },
};
