import type { Gap } from '@/model/api/stream';
import type { ResourceType } from '@/model/resources';
import type { KubeClient } from '../kube/client';
import type { Store } from '../store/store';

export interface SourceStatus {
  state: 'loading' | 'live' | 'stale' | 'snapshot';
  staleSince: number | undefined;
  problem: string | undefined;
  kubernetesVersion: string | undefined;
  kueue: string | undefined;
  gaps: Gap[];
  /** How old the latest change to a Job, Pod or Workload was when it arrived. Timestamps have whole seconds. */
  watchLagMs: number | undefined;
}

/** A live cluster's API. */
export interface Cluster {
  client: KubeClient;
  typeOf(ref: { apiVersion: string; kind: string }): Promise<ResourceType | undefined>;
  /** Every kind that is being watched. */
  types(): ResourceType[];
}

/** What fills a store: a live cluster, or dump files. */
export interface Source {
  readonly name: string;
  readonly store: Store;
  readonly cluster: Cluster | undefined;
  /** Resolves once the store is open. */
  readonly ready: Promise<void>;
  now(): number;
  status(): SourceStatus;
  /** Returns the function that unsubscribes. */
  onStatus(listener: () => void): () => void;
  stop(): void;
}
