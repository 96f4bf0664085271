import type { Sees } from '@/model/join/subject';

/** What one user may list. Never changes: new rights make a new viewer with a new key. */
export interface Viewer {
  /** Viewers with the same key have the same rights, and share their views. */
  readonly key: string;
  /** May list every kind watched so far. Rows still go by `may`, as a new kind can be watched at any moment. */
  readonly unrestricted: boolean;
  /** `kind` is a `kindId`. An empty namespace asks about a cluster-scoped kind, or about all namespaces. */
  readonly may: Sees;
}

export const EVERYTHING: Viewer = { key: '*', unrestricted: true, may: () => true };
