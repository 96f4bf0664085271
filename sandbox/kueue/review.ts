// What the stand-in's webhook changes in a new Job or Pod, and which edits of a Job it refuses.
import {
  ADMISSION_GATED_BY,
  BUILT_IN_CONTROLLER,
  KUEUE_ADMISSION_GATE,
  MULTIKUEUE,
  PRIORITY_CLASS_LABEL,
  QUEUE_LABEL,
} from '@/model/names';
import type { Job, Pod } from '../objects';
import { MANAGED_LABEL, named, type Cluster } from './objects';
import { checksOf } from './queues';

type Addition = { op: 'add'; path: string; value: unknown };

const DEFAULT_QUEUE = 'default';

function defaultsFor({ metadata, spec }: Job, cluster: Cluster): Addition[] {
  const hasDefault = named(cluster.localQueues, DEFAULT_QUEUE, metadata.namespace);
  const queue = metadata.labels?.[QUEUE_LABEL] ?? (hasDefault && DEFAULT_QUEUE);
  if (!queue) return [];
  const local = named(cluster.localQueues, queue, metadata.namespace);
  const clusterQueue = named(cluster.clusterQueues, local?.spec.clusterQueue);
  const dispatches =
    (spec.managedBy ?? BUILT_IN_CONTROLLER) === BUILT_IN_CONTROLLER &&
    clusterQueue &&
    checksOf(clusterQueue).some((name) => named(cluster.checks, name)?.spec?.controllerName === MULTIKUEUE);
  return [
    { op: 'add', path: '/spec/suspend', value: true },
    { op: 'add', path: '/metadata/labels', value: { ...metadata.labels, [QUEUE_LABEL]: queue } },
    ...(dispatches ? [{ op: 'add', path: '/spec/managedBy', value: MULTIKUEUE } as const] : []),
  ];
}

export function keepBack(object: Job | Pod, cluster: Cluster): Addition[] {
  if ('template' in object.spec) return defaultsFor(object as Job, cluster);
  if (!object.metadata.labels?.[QUEUE_LABEL]) return [];
  const others = (object.spec.schedulingGates ?? []).filter(({ name }) => name !== KUEUE_ADMISSION_GATE);
  return [
    { op: 'add', path: '/spec/schedulingGates', value: [...others, { name: KUEUE_ADMISSION_GATE }] },
    { op: 'add', path: '/metadata/labels', value: { ...object.metadata.labels, [MANAGED_LABEL]: 'true' } },
  ];
}

const gatesOf = (job: Job | Pod) =>
  (job.metadata.annotations?.[ADMISSION_GATED_BY] ?? '').split(',').filter(Boolean);

export function refuseEdit(before: Job | Pod, after: Job | Pod): string | undefined {
  const suspended = 'suspend' in after.spec && after.spec.suspend;
  const [old, next] = [before.metadata.labels ?? {}, after.metadata.labels ?? {}];
  const immutable = (label: string) =>
    `metadata.labels[${label}]: Invalid value: "${next[label] ?? ''}": field is immutable`;
  if (!suspended && old[QUEUE_LABEL] !== next[QUEUE_LABEL]) return immutable(QUEUE_LABEL);
  if (old[PRIORITY_CLASS_LABEL] ? !next[PRIORITY_CLASS_LABEL] : next[PRIORITY_CLASS_LABEL] && !suspended)
    return immutable(PRIORITY_CLASS_LABEL);
  const added = gatesOf(after).some((gate) => !gatesOf(before).includes(gate));
  return added
    ? `metadata.annotations[${ADMISSION_GATED_BY}]: Forbidden: can only remove gates, not add new ones`
    : undefined;
}
