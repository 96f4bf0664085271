import { isOrphan, isPodGroup, type Subject } from '../join/subject';
import { deletion } from './change';
import { stoppingPods } from './hold';
import { make, refuse, sentences, unchanged, type Plan } from './plan';

export function planDelete(subject: Subject): Plan {
  const { root, kind, pods, workloads } = subject;
  if (isPodGroup(subject) && (workloads[0]?.ownerKind ?? pods[0]?.controller?.kind ?? 'Pod') !== 'Pod') {
    return refuse(
      `A ${workloads[0]?.ownerKind ?? pods[0]?.controller?.kind} makes these Pods and would make them again. Delete that instead.`,
    );
  }
  // Kueue keeps a group's Pods, by their finalizer, until its Workload goes.
  const objects = root
    ? [root]
    : isOrphan(subject)
      ? workloads.slice(0, 1)
      : isPodGroup(subject)
        ? [...pods, ...workloads]
        : [];
  if (objects.length === 0) return refuse(`This ${kind} cannot be read, so it is not deleted from here.`);
  const remaining = objects.filter(({ deleting }) => deleting === undefined);
  if (remaining.length === 0) return unchanged('It is already being deleted.');
  const replaced =
    root?.controller &&
    root.controller.kind !== 'CronJob' &&
    `Its ${root.controller.kind} may make a new one.`;
  const effect = isOrphan(subject)
    ? 'Deletes the Workload and frees its quota.'
    : sentences(`Deletes the ${kind} and all that it owns, logs included.`, stoppingPods(subject), replaced);
  return make(
    remaining.map((object) => deletion(object)),
    `${effect} This cannot be undone.`,
    { independent: true, irreversible: true },
  );
}
