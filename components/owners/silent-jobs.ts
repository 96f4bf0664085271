import type { OwnerLine } from '@/model/api/owners';
import type { Filter } from '@/model/api/query';
import { MULTIKUEUE } from '@/model/names';
import { isFinished, STATES } from '@/model/verdict/states';

/** The jobs that `neverPickedUp` counts. */
export const silentJobs = ({ name }: OwnerLine): Filter => ({ owner: [name], reason: ['owner-silent'] });

/**
 * The Jobs to offer Recreate for, if there are any. Behind a queue or a hold a Job is not yet overdue, so under an
 * owner that shows no sign of life these are all its unfinished ones.
 */
export function jobsToRecreate(owner: OwnerLine): Filter | undefined {
  const { name, builtIn, statusWriters, kinds, states, neverPickedUp } = owner;
  const unfinished = STATES.filter((state) => !isFinished(state));
  const isLifeless = !builtIn && name !== MULTIKUEUE && statusWriters.length === 0 && !states.running;
  if (isLifeless && kinds.includes('Job') && unfinished.some((state) => states[state]))
    return { owner: [name], kind: ['Job'], state: unfinished };
  return neverPickedUp > 0 ? silentJobs(owner) : undefined;
}
