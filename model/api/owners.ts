import type { RowRef } from '../row';
import type { State } from '../verdict/states';
import type { WriteView } from './detail';

export interface OwnerWarning {
  type: 'ignored-label' | 'two-controllers' | 'flapping-status' | 'cronjob-blocked' | 'field-not-honoured';
  message: string;
  count: number;
  /** The first few. */
  jobs: RowRef[];
}

export interface OwnerLine {
  /** The `managedBy` value. */
  name: string;
  builtIn: boolean;
  kinds: string[];
  jobs: number;
  states: Partial<Record<State, number>>;
  /** Newest first. */
  statusWriters: (WriteView & { jobs: number })[];
  /** Rows with the reason `owner-silent`. */
  neverPickedUp: number;
  probableTypoOf: string | null;
  workers: { name: string; jobs: number }[];
  warnings: OwnerWarning[];
}

/** `GET /api/v1/owners`. */
export interface OwnersView {
  owners: OwnerLine[];
  /** About the cluster as a whole. */
  warnings: OwnerWarning[];
}
