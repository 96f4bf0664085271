import { KUEUE_GROUP } from '@/model/names';
import type { Manifest } from '../objects';
import { API_VERSION } from './objects';

export type KueueVersion = 'v1beta1' | 'v1beta2';

const RENAMED = [
  { kind: 'ClusterQueue', part: 'spec', v1beta1: 'cohort', v1beta2: 'cohortName' },
  { kind: 'LocalQueue', part: 'status', v1beta1: 'flavorUsage', v1beta2: 'flavorsUsage' },
  {
    kind: 'Workload',
    part: 'status',
    v1beta1: 'accumulatedPastExexcutionTimeSeconds',
    v1beta2: 'accumulatedPastExecutionTimeSeconds',
  },
] as const;

/** Converts a Kueue object, as far as the stand-in needs. Any other object comes back as it is. */
export function inVersion<T extends Manifest>(object: T, to: KueueVersion): T {
  const from = object.apiVersion === API_VERSION ? 'v1beta2' : 'v1beta1';
  if (!object.apiVersion.startsWith(`${KUEUE_GROUP}/`) || from === to) return object;
  let converted = { ...object, apiVersion: `${KUEUE_GROUP}/${to}` };
  for (const field of RENAMED.filter(({ kind, part }) => kind === object.kind && object[part])) {
    const entries = Object.entries(object[field.part] ?? {});
    const renamed = entries.map(([name, value]) => [name === field[from] ? field[to] : name, value]);
    converted = { ...converted, [field.part]: Object.fromEntries(renamed) };
  }
  return object.kind === 'Workload'
    ? { ...converted, spec: withPriorityClass(object.spec ?? {}, to) }
    : converted;
}

interface PriorityFields {
  priorityClassRef?: { name: string };
  priorityClassName?: string;
  priorityClassSource?: string;
}

function withPriorityClass(spec: PriorityFields, to: KueueVersion): object {
  const { priorityClassRef, priorityClassName, priorityClassSource: _source, ...rest } = spec;
  const name = priorityClassRef?.name ?? priorityClassName;
  if (!name) return rest;
  return to === 'v1beta2'
    ? { ...rest, priorityClassRef: { group: KUEUE_GROUP, kind: 'WorkloadPriorityClass', name } }
    : { ...rest, priorityClassName: name, priorityClassSource: `${KUEUE_GROUP}/workloadpriorityclass` };
}
