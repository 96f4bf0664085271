import { isPodGroup, type Subject } from '../join/subject';
import type { Job, Owner, Pod } from '../objects/types';
import { isUnderKueue } from '../verdict/facts';
import { outcomeOf } from '../verdict/outcome';
import { FINISHED, refuse, type Plan } from './plan';

/** The object whose queue and priority labels Kueue carries to the Workload, or why there is none. */
export function relabellable(subject: Subject): Job | Owner | Pod | Plan {
  const { root, kind } = subject;
  if (outcomeOf(subject)) return refuse(FINISHED);
  if (root?.type === 'Job' && root.recreation) return refuse('It is a copy that is held. Resume it first.');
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
