/** What Gatehouse must know about a kind that owns Pods or Jobs. One record per kind; `frameworks.ts` lists them. */
import { at, integer, record, type Json } from '../objects/fields';
import type { Condition, Outcome, OwnerStatus } from '../objects/types';

export interface PodTemplate {
  podSpec: Json;
  count: number;
}

export interface SpecReading {
  templates: readonly PodTemplate[];
  /** None of its Pods gets work done until `minPods` of them run, or all where that is `undefined`. */
  gang: boolean;
  /** How many Pods it can work with, not counting those of its Jobs. */
  minPods?: number | undefined;
  /** It starts its Jobs one after another. */
  ordered?: boolean;
  /** Its work is started by a Job, beside the Pods that `minPods` counts. */
  hasLauncherJob?: boolean;
  /** Its work runs in Pods that it does not own. */
  borrowsPods?: boolean;
  /** Why this one must not be suspended, though its kind can be. */
  suspendProblem?: string | undefined;
}

/** Labels on a Pod. The first that is present gives the role; all that are present make up the index. */
export interface RoleLabels {
  role: readonly string[];
  index: readonly string[];
}

export interface Framework {
  group: string;
  kind: string;
  plural: string;
  /** Its name in sentences, where the kind alone is ambiguous. */
  label?: string;
  /** `queued` for what serves and never ends: it is a row only under Kueue. `never` for what only explains its owner. */
  row: 'always' | 'queued' | 'never';
  /** The boolean field that suspends it. `stopsPods` is false where running Pods are left to finish. */
  suspend: { path: readonly string[]; stopsPods: boolean } | undefined;
  /** The field that names its controller, and the value by which its own controller goes. */
  managedBy: { path: readonly string[]; ownController: string } | undefined;
  /** The kinds between it and its Pods, by `kindId`. */
  through: readonly string[];
  roleLabels: RoleLabels | undefined;
  readSpec(spec: Json, apiVersion: string): SpecReading;
  readStatus(status: Json, spec: Json): OwnerStatus;
}

export const SPEC_SUSPEND = { path: ['spec', 'suspend'], stopsPods: true };

export const specManagedBy = (ownController: string) => ({ path: ['spec', 'managedBy'], ownController });

/** For anything shaped `{template: {spec}}`, which has one replica unless it says otherwise. */
export const podTemplate = (holder: unknown, count: unknown = 1): PodTemplate => ({
  podSpec: record(at(holder, 'template', 'spec')),
  count: Math.max(integer(count) ?? 1, 0),
});

export const totalPods = (templates: readonly PodTemplate[]) =>
  templates.reduce((sum, { count }) => sum + count, 0);

export function outcomeFromConditions(conditions: readonly Condition[]): Outcome | undefined {
  const end = conditions.find(
    ({ type, isTrue }) => isTrue && ['Failed', 'Complete', 'Completed', 'Succeeded'].includes(type),
  );
  return (
    end && {
      succeeded: end.type !== 'Failed',
      at: end.at,
      reason: end.reason,
      message: end.message || end.reason,
    }
  );
}

export const whereTrue = (conditions: readonly Condition[], type: string) =>
  conditions.find((condition) => condition.type === type && condition.isTrue);
