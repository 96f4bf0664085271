import { saysFalse } from '../activeness/label';
import { sliceToStopFirst } from '../activeness/slices';
import { hasGivenUp } from '../activeness/steps';
import { writeFor } from '../activeness/writes';
import type { Change } from '../api/actions';
import { rootJob } from '../join/subject';
import { ACTIVE_LABEL, HOLD_CONDITION } from '../names';
import type { Workload } from '../objects/types';
import { isUnfinished, standing } from '../objects/workload';
import { isUnderKueue } from '../verdict/facts';
import type { JobAction } from './action';
import { atVersion, setLabel } from './change';
import { NO_ENFORCER, hasStopped, holdable, mayIgnoreSuspend, setSuspend } from './holding';
import { make, refuse, unchanged } from './plan';
import { sentences } from './sentences';
import { costOfStopping } from './stopping';

function holdSteps(workload: Workload, now: number): Change[] {
  if (!workload.active || standing(workload, 'DeactivationTarget')) return [];
  const canMark = workload.conditions.length > 0 && !standing(workload, HOLD_CONDITION);
  return [
    // Kueue rewrites an active Workload's status all the time, which would fail a copied command that names a version.
    atVersion(writeFor('hold', workload, now), undefined),
    ...(canMark ? [writeFor('mark', { ...workload, hold: undefined }, now)] : []),
  ];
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
    const { promise, ...cost } = costOfStopping(subject);
    const consequence = cost.message || 'No Pod runs now.';
    const job = rootJob(subject);
    if (job && (job.recreation || !isUnderKueue(subject))) {
      if (job.suspended) return unchanged('It is already suspended.');
      return make({
        changes: [setSuspend(job, true)],
        message: sentences(consequence, 'It stays suspended until it is resumed.', mayIgnoreSuspend(job)),
        promise,
      });
    }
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
      message: sentences(consequence, 'Kueue will not admit it until it is resumed.'),
      promise,
      stopsFirst: sliceToStopFirst(workloads),
      withoutWorkloadRights: enforced ? undefined : `${NO_ENFORCER}, and you may not change its Workload.`,
    });
  },
};
