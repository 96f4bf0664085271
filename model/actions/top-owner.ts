import { frameworkOf } from '../frameworks/frameworks';
import type { Subject } from '../join/subject';
import { refuse, type Plan } from './plan';

/** A framework puts its children's `suspend` back, so holding one only kills its Pods. A CronJob leaves its Jobs alone. */
export function childRefusal({ root, parent, workloads }: Subject): Plan | undefined {
  const owner = root?.controller;
  if (!owner || owner.kind === 'CronJob' || workloads.length > 0) return undefined;
  return parent?.queue || frameworkOf(owner)
    ? refuse(
        `Its ${owner.kind} starts and stops it, and would undo this. Act on ${owner.kind} ${owner.name}.`,
      )
    : undefined;
}
