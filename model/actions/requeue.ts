/** `move-queue` and `set-priority`: labels that Kueue carries to the Workload. */
import { isPodGroup, liveWorkload, type Subject } from '../join/subject';
import { PRIORITY_CLASS_LABEL, QUEUE_LABEL } from '../names';
import type { Job, Owner, Pod } from '../objects/types';
import { holdsQuota, standing } from '../objects/workload';
import { isKeptBack, isUnderKueue } from '../verdict/facts';
import { mergePatch, setLabel } from './change';
import { make, refuse, sentences, unchanged, type Plan, type PlanContext } from './plan';

function labelled(subject: Subject): Job | Owner | Pod | Plan {
  const { root, kind } = subject;
  if (!isUnderKueue(subject)) return refuse('It is not in a Kueue queue.');
  if (isPodGroup(subject))
    return refuse("A pod group's Pods must all agree, so submit the group again instead.");
  if (!root)
    return refuse(
      kind === 'Workload'
        ? 'This Workload has no job.'
        : `This ${kind} cannot be read, so its labels cannot be changed.`,
    );
  if (root.type === 'Pod' && root.controller)
    return refuse(`Change the label on the ${root.controller.kind} that makes this Pod.`);
  return root;
}

/** With no `queue`, only says whether the job could move at all. */
export function planMove(subject: Subject, queue: string | undefined, { settings }: PlanContext): Plan {
  const root = labelled(subject);
  if (!('type' in root)) return root;
  const workload = liveWorkload(subject);
  // Kueue carries the label only to a Workload that was never evicted.
  const carry =
    workload && workload.queue !== queue && (standing(workload, 'Evicted') || root.queue === queue);
  if (queue !== undefined && root.queue === queue && !carry)
    return unchanged(`It is already in queue ${queue}.`);
  if (subject.workloads.some(holdsQuota) || (!workload && !isKeptBack(subject))) {
    return refuse('It holds quota or runs, and Kueue moves only jobs that wait. Hold it first.');
  }
  if (!settings.sees('LocalQueue', subject.namespace))
    return refuse(`The queues of ${subject.namespace} cannot be seen.`);
  const target = settings.get('LocalQueue', queue ?? '', subject.namespace);
  if (queue !== undefined && !target)
    return refuse(`There is no LocalQueue ${queue} in ${subject.namespace}.`);
  return make(
    [
      ...(root.queue !== undefined && root.queue === queue ? [] : [setLabel(root, QUEUE_LABEL, queue ?? '')]),
      ...(carry
        ? [mergePatch(workload, `Set spec.queueName to ${queue}`, { spec: { queueName: queue } })]
        : []),
    ],
    sentences(
      `It waits in ${queue} and draws on the quota of ${target?.clusterQueue}.`,
      target?.stopPolicy && 'That queue is stopped.',
    ),
  );
}

/** With no `name`, only says whether the job could take a priority at all. */
export function planPriority(subject: Subject, name: string | undefined, { settings }: PlanContext): Plan {
  const root = labelled(subject);
  if (!('type' in root)) return root;
  if (name !== undefined && root.priorityClass === name)
    return unchanged(`It already has the priority class ${name}.`);
  if (!root.priorityClass && (subject.workloads.some(holdsQuota) || !isKeptBack(subject))) {
    return refuse('Kueue adds a priority class only to a job that waits.');
  }
  const priorityClass = settings.get('WorkloadPriorityClass', name ?? '');
  if (!priorityClass && !settings.sees('WorkloadPriorityClass'))
    return refuse('WorkloadPriorityClasses cannot be seen.');
  if (name !== undefined && !priorityClass) return refuse(`There is no WorkloadPriorityClass ${name}.`);
  const [was, becomes] = [liveWorkload(subject)?.priority ?? 0, priorityClass?.value ?? 0];
  const effect =
    becomes > was
      ? 'It may overtake or preempt other jobs.'
      : becomes < was && 'Other jobs may overtake or preempt it.';
  return make(
    [setLabel(root, PRIORITY_CLASS_LABEL, name ?? '')],
    sentences(`Its priority goes from ${was} to ${becomes}.`, effect),
  );
}
