import type { Subject } from '../join/subject';
import { isLive } from '../objects/pod';
import type { Pod } from '../objects/types';
import { count } from '../wording';

/** `worker-3` where it has a role and an index, and else `Pod NAME`. */
export const podLabel = ({ role, index, name }: Pod) => (role && index ? `${role}-${index}` : `Pod ${name}`);

/** `4 Pods` for all of them, and else `1 of 64 Pods (worker-3)`. */
export function share(some: readonly Pod[], { pods }: Subject): string {
  const live = pods.filter(isLive).length;
  const [first] = some;
  if (!first || some.length >= live) return count(some.length, 'Pod');
  const example = podLabel(first).replace(/^Pod /, '');
  return `${some.length} of ${count(live, 'Pod')} (${some.length > 1 ? 'such as ' : ''}${example})`;
}
