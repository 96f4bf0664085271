import type { Subject } from '../join/subject';
import { MULTIKUEUE } from '../names';

/** MultiKueue takes a job over through `managedBy`, where its kind has that field. Pods have none. */
export const needsManagedByForMultiKueue = ({ root }: Subject) =>
  root?.type === 'Job' || (root?.type === 'Owner' && root.framework?.managedBy !== undefined);

/** Kueue sets `managedBy` only at creation, so such a job can never cross between MultiKueue and a local queue. */
export function multiKueueMoveProblem(
  subject: Subject,
  intoMultiKueue: boolean | undefined,
): string | undefined {
  const { root } = subject;
  if (!root || root.type === 'Pod' || !needsManagedByForMultiKueue(subject)) return undefined;
  if (intoMultiKueue === undefined || intoMultiKueue === (root.managedBy === MULTIKUEUE)) return undefined;
  return intoMultiKueue
    ? 'It is a MultiKueue queue, and rejects a job that was not submitted to one'
    : 'It is no MultiKueue queue, and nothing in it would run a job that MultiKueue manages';
}
