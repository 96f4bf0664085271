/** `hold` and `resume`: the label under Kueue, which would revert `spec.suspend`, and that field outside it. */
import { isOurHold } from '../activeness/deactivation';
import { kindTakesLabel, saysFalse } from '../activeness/label';
import { sliceToStopFirst } from '../activeness/slices';
import { hasGivenUp, nextStep, resumeNotBefore } from '../activeness/steps';
import { writeFor } from '../activeness/writes';
import type { Change } from '../api/actions';
import { rootJob, type Subject } from '../join/subject';
import { ACTIVE_LABEL, HOLD_CONDITION } from '../names';
import { isLive } from '../objects/pod';
import type { Job, Owner, Workload } from '../objects/types';
import { conditionOf, holdsQuota, isUnfinished, standing } from '../objects/workload';
import { admissionGatesOf, isExternal, isUnderKueue } from '../verdict/facts';
import { runningCount } from '../verdict/pod-rules';
import { count, iso } from '../wording';
import { mergePatch, setLabel } from './change';
import { make, refuse, sentences, unchanged, type Plan, type PlanContext } from './plan';
import { finishRecreation } from './recreate';

const NO_ENFORCER = 'Nothing can enforce the label: no Gatehouse controller is running';

export function stoppingPods(subject: Subject): string {
  const running = runningCount(subject);
  const others = Math.max(subject.pods.filter(isLive).length - running, 0);
  return sentences(
    running > 0 && `Stops ${count(running, 'running Pod')}; work that was not saved is lost.`,
    others > 0 && `Removes ${count(others, 'Pod')} that ${others > 1 ? 'are' : 'is'} not running.`,
    subject.workloads.some(holdsQuota) && 'Gives up its quota.',
  );
}

const mayBeIgnored = (job: Job) =>
  isExternal(job) && `${job.managedBy} runs this Job and may ignore spec.suspend.`;

const setSuspend = (job: Job, suspend: boolean) =>
  mergePatch(job, `Set spec.suspend to ${suspend}`, { spec: { suspend } });

/** The object to write on, or why there is none. */
function holdable(subject: Subject): Job | Owner | Plan {
  const { root, kind, parent } = subject;
  if (!kindTakesLabel(kind) || root?.type === 'Pod')
    return refuse(`A ${kind} cannot be held or resumed: stopping it would delete it.`);
  if (!root) return refuse(`This ${kind} cannot be read, so its label cannot be changed.`);
  if (parent?.queue && subject.workloads.length === 0)
    return refuse(`Kueue starts and stops it through its ${parent.kind}, ${parent.name}.`);
  return root;
}

function holdSteps(workload: Workload, now: number): Change[] {
  if (!workload.active || standing(workload, 'DeactivationTarget')) return [];
  const canMark = workload.conditions.length > 0 && !standing(workload, HOLD_CONDITION);
  return [
    writeFor('hold', workload, now),
    ...(canMark ? [writeFor('mark', { ...workload, hold: undefined }, now)] : []),
  ];
}

function resumeSteps(workload: Workload, now: number): Change[] {
  const step = nextStep(workload, 'clear', now);
  if (!step) return [];
  const thenUnmark = step === 'resume' && conditionOf(workload, HOLD_CONDITION);
  return [writeFor(step, workload, now), ...(thenUnmark ? [writeFor('unmark', workload, now)] : [])];
}

export function planHold(subject: Subject, { controller, now }: PlanContext): Plan {
  const root = holdable(subject);
  if (!('type' in root)) return root;
  const consequence = stoppingPods(subject) || 'No Pod runs now.';
  const job = rootJob(subject);
  if (job && !isUnderKueue(subject)) {
    if (job.suspended) return unchanged('It is already suspended.');
    return make(
      [setSuspend(job, true)],
      sentences(consequence, 'It stays suspended until it is resumed.', mayBeIgnored(job)),
    );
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
  return make(changes, sentences(consequence, 'Kueue will not admit it until it is resumed.'), {
    stopsFirst: sliceToStopFirst(workloads),
    withoutWorkloadRights: enforced ? undefined : `${NO_ENFORCER}, and you may not change its Workload.`,
  });
}

export function planResume(subject: Subject, context: PlanContext): Plan {
  const { controller, now } = context;
  const root = holdable(subject);
  if (!('type' in root)) return root;
  const job = rootJob(subject);
  if (job?.recreation) {
    if (context.exists(job.recreation.uid))
      return refuse('It is a copy of a Job that still exists. Recreate that Job again, or delete this copy.');
    return make(
      [finishRecreation(job, job.recreation)],
      "Finishes its recreation: it gets back the original's queue and suspension.",
    );
  }
  if (job && !isUnderKueue(subject)) {
    if (!job.suspended) return unchanged('It is not suspended.');
    return make([setSuspend(job, false)], sentences('Its Pods are created again.', mayBeIgnored(job)));
  }
  const workloads = subject.workloads.filter(isUnfinished);
  const labelled = saysFalse(root.activeLabel);
  if (workloads.some((workload) => !workload.active && !isOurHold(workload))) {
    const first = labelled
      ? `remove its label (kubectl label ${subject.kind} ${subject.name} -n ${subject.namespace} ${ACTIVE_LABEL}-), then `
      : '';
    return refuse(
      `Kueue or a person deactivated its Workload, which the label cannot undo. To run it, ${first}reactivate it.`,
    );
  }
  const enforced = controller === 'active';
  if (!enforced && labelled && !subject.workloadsSeen)
    return refuse(`${NO_ENFORCER}, and its Workload cannot be seen.`);
  const notBefore = workloads.map((workload) => resumeNotBefore(workload, now)).find(Boolean);
  if (notBefore && !enforced)
    return refuse(
      `Kueue's retry backoff lasts until ${iso(notBefore)}, and no controller is running to wait for it. Resume it after that.`,
    );
  const changes = [
    ...(labelled ? [setLabel(root, ACTIVE_LABEL, null)] : []),
    ...(enforced ? [] : workloads.flatMap((workload) => resumeSteps(workload, now))),
  ];
  if (changes.length === 0) return unchanged('It is not held.');
  const wasStopped = !subject.workloadsSeen || workloads.some(({ active }) => !active);
  const consequence = sentences(
    wasStopped
      ? 'It goes back into its queue, and starts when Kueue admits it.'
      : 'The label had not stopped it, so nothing else changes.',
    notBefore !== undefined && `Kueue's retry backoff keeps it out until ${iso(notBefore)}.`,
    admissionGatesOf(subject).length > 0 && 'Its admission gates still apply.',
  );
  return make(changes, consequence, {
    hasSequel: !enforced,
    withoutWorkloadRights: `${NO_ENFORCER}, and you may not change its Workload.`,
  });
}
