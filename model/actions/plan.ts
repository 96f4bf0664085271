import type { Change } from '../api/actions';
import type { Status } from '../api/stream';
import type { RowRef } from '../row';
import type { Workload } from '../objects/types';
import type { VisibleSettings } from '../views/visible-settings';

export interface Changes {
  outcome: 'changes';
  /** The consequence, in plain words. */
  message: string;
  /** Made in order, stopping at the first failure. */
  changes: Change[];
  /** The changes do not depend on each other, so all are tried, in parallel. */
  independent?: boolean;
  irreversible?: boolean;
  /** Plan again afterwards: later writes depend on what these return. */
  hasSequel?: boolean;
  /** Changes to any other Workload wait until this one has given up its quota. */
  stopsFirst?: Workload | undefined;
  /** The refusal to give if the user may not write the Workload. */
  withoutWorkloadRights?: string | undefined;
  evicts?: RowRef[];
}

export type Plan = Changes | { outcome: 'refused' | 'unchanged' | 'conflict'; message: string };

export interface PlanContext {
  now: number;
  controller: Status['controller'];
  settings: VisibleSettings;
  exists(uid: string): boolean;
}

export const refuse = (message: string): Plan => ({ outcome: 'refused', message });

export const unchanged = (message: string): Plan => ({ outcome: 'unchanged', message });

export const make = (changes: Change[], message: string, more?: Partial<Changes>): Plan => ({
  outcome: 'changes',
  changes,
  message,
  ...more,
});

export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ');
