import { at, record, records, sharedValues, text, type Json } from './fields';
import type { Placement, ResourceFlavor, Taint, Toleration } from './types';

const sharedPlacements = sharedValues<readonly Placement[]>();

export const labelsOf = (labels: unknown) =>
  Object.fromEntries(Object.entries(record(labels)).map(([key, value]) => [key, text(value) ?? '']));

const taintOf = ({ key, value, effect }: Json): Taint => ({
  key: text(key) ?? '',
  value: text(value) ?? '',
  effect: text(effect) ?? '',
});

export const taintsOf = (taints: unknown) => records(taints).map(taintOf);

export const tolerationsOf = (tolerations: unknown): Toleration[] =>
  records(tolerations).map((raw) => ({
    ...taintOf(raw),
    ...(raw.operator === 'Exists' && { value: undefined }),
  }));

export function placementsOf(podSpecs: readonly Json[]): readonly Placement[] {
  const placements = podSpecs.map(({ tolerations, nodeSelector, affinity }) => ({
    tolerations: tolerationsOf(tolerations),
    nodeSelector: labelsOf(nodeSelector),
    hasAffinity: at(affinity, 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution') !== undefined,
  }));
  return sharedPlacements(JSON.stringify(placements), () => placements);
}

export const tolerates = ({ key, value, effect }: Toleration, taint: Taint) =>
  (!key || key === taint.key) &&
  (!effect || effect === taint.effect) &&
  (value ?? taint.value) === taint.value;

/** `undefined` where it depends on node affinity, which we leave to Kueue. */
export function suits(
  flavor: ResourceFlavor,
  { tolerations, nodeSelector, hasAffinity }: Placement,
): boolean | undefined {
  const labels = Object.entries(flavor.nodeLabels);
  const tolerated = (taint: Taint) =>
    taint.effect === 'PreferNoSchedule' ||
    [...tolerations, ...flavor.tolerations].some((each) => tolerates(each, taint));
  if (
    !flavor.taints.every(tolerated) ||
    labels.some(([key, value]) => (nodeSelector[key] ?? value) !== value)
  )
    return false;
  return hasAffinity && labels.length > 0 ? undefined : true;
}
