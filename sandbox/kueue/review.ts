// What the stand-in's webhook changes in a new Job or Pod, and which edits of a Job it refuses.
import { KUEUE_ADMISSION_GATE, ADMISSION_GATED_BY, PRIORITY_CLASS_LABEL, QUEUE_LABEL } from '@/model/names';
import type { Job, Pod } from '../objects';
import { MANAGED_LABEL } from './objects';

export function keepBack(object: Job | Pod): { op: 'add'; path: string; value: unknown }[] {
  if (!object.metadata.labels?.[QUEUE_LABEL]) return [];
  if ('template' in object.spec) return [{ op: 'add', path: '/spec/suspend', value: true }];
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
