/** What Gatehouse keeps of each object. Read-only once made; times are epoch milliseconds. */
import type { Resources } from '../quantity';

export interface OwnerRef {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
}

export interface Condition {
  type: string;
  isTrue: boolean;
  reason: string;
  message: string;
  at: number | undefined;
  observedGeneration: number | undefined;
}

/** A field manager, and when it last wrote. */
export interface Write {
  manager: string;
  at: number | undefined;
}

interface Meta {
  uid: string;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
  created: number;
}

/** What any object that someone submits may say to Kueue. */
export interface Submitted extends Meta {
  controller: OwnerRef | undefined;
  deleting: number | undefined;
  queue: string | undefined;
  priorityClass: string | undefined;
  activeLabel: string | undefined;
  admissionGates: readonly string[];
  /** The annotation exactly as written. */
  admissionGatedBy: string | undefined;
  prebuiltWorkload: string | undefined;
}

export interface Outcome {
  succeeded: boolean;
  at: number | undefined;
  message: string;
}

/** The original of a copy, and what the copy gets back once the original is gone. */
export interface Recreation {
  uid: string;
  resourceVersion: string;
  queue: string | undefined;
  suspend: boolean;
  /** The original was held, so the copy stays out of its queue until it is resumed. */
  held: boolean;
}

export interface Job extends Submitted {
  type: 'Job';
  managedBy: string | undefined;
  ignoredManagedByLabel: string | undefined;
  suspended: boolean;
  suspendWrite: Write | undefined;
  /** When the `Suspended` condition last changed. */
  suspendChanged: number | undefined;
  parallelism: number;
  completions: number | undefined;
  started: number | undefined;
  active: number;
  ready: number | undefined;
  succeeded: number;
  failed: number;
  outcome: Outcome | undefined;
  hasStatus: boolean;
  /** Newest first. */
  statusWrites: readonly Write[];
  templateGates: readonly string[];
  podRequests: Resources;
  /** Set on a copy whose `recreate` has not finished. */
  recreation: Recreation | undefined;
  workloadName: string | undefined;
}

/** Any other kind that owns Workloads, Jobs or Pods. Only a dump shows its suspension and outcome. */
export interface Owner extends Submitted {
  type: 'Owner';
  apiVersion: string;
  kind: string;
  managedBy: string | undefined;
  suspended: boolean | undefined;
  outcome: Outcome | undefined;
  hasStatus: boolean;
  statusWrites: readonly Write[];
  /** A CronJob's `concurrencyPolicy`. */
  concurrencyPolicy: string | undefined;
}

export interface WaitingContainer {
  container: string;
  reason: string;
  message: string;
  /** How long it had been crashing before its last crash, at least. */
  loopedMs: number;
}

export interface Pod extends Submitted {
  type: 'Pod';
  phase: string;
  gates: readonly string[];
  node: string | undefined;
  scheduler: string;
  /** When it was bound, or else when `PodScheduled` turned false. */
  scheduledAt: number | undefined;
  /** The scheduler's word on why it is not bound. */
  unschedulable: string | undefined;
  waiting: WaitingContainer | undefined;
  /** When `Ready` last changed. */
  readyChanged: number | undefined;
  runningSince: number | undefined;
  finishedAt: number | undefined;
  failure: string | undefined;
  finalizers: readonly string[];
  containers: readonly string[];
  requests: Resources;
  workloadName: string | undefined;
  group: string | undefined;
  groupSize: number | undefined;
  /** Its group is admitted before all its Pods exist. */
  fastAdmission: boolean;
}

export interface AdmissionCheckState {
  name: string;
  state: string;
  message: string;
  at: number | undefined;
}

export interface Taint {
  key: string;
  value: string;
  effect: string;
}

/** An empty key or effect matches any, and so does an `undefined` value. */
export type Toleration = Omit<Taint, 'value'> & { value: string | undefined };

/** What one pod set asks of its nodes. */
export interface Placement {
  tolerations: readonly Toleration[];
  nodeSelector: Readonly<Record<string, string>>;
  hasAffinity: boolean;
}

export interface Reservation {
  flavor: string;
  resources: Resources;
}

export interface RequeueState {
  count: number;
  at: number | undefined;
}

/** What Gatehouse writes down with a hold. */
export interface HoldRecord {
  /** The Workload's generation once held. */
  generation: number | undefined;
  /** Something reactivated it, and this is the one repeat. */
  again: boolean;
  requeue: RequeueState | undefined;
}

export interface Workload extends Meta {
  type: 'Workload';
  apiVersion: string;
  resourceVersion: string;
  generation: number | undefined;
  deleting: number | undefined;
  controller: OwnerRef | undefined;
  /** The kind of its first owner, controller or not. */
  ownerKind: string | undefined;
  isGroup: boolean;
  jobUid: string | undefined;
  replacesSlice: boolean;
  queue: string | undefined;
  priority: number;
  priorityClass: string | undefined;
  /** Its priority is that of a Pod PriorityClass, so Kueue ignores the job's priority label. */
  hasPodPriority: boolean;
  active: boolean;
  /** Who owns `spec.active`; `isCreator` if it also wrote the pod sets. */
  activeWrites: readonly (Write & { isCreator: boolean })[];
  conditions: readonly Condition[];
  checks: readonly AdmissionCheckState[];
  requeue: RequeueState | undefined;
  /** Kueue has evicted it for a cause of its own at some time. */
  everEvictedByKueue: boolean;
  pastTimeLimit: boolean;
  podCount: number;
  placements: readonly Placement[];
  requests: Resources;
  clusterQueue: string | undefined;
  reservations: readonly Reservation[];
  worker: string | undefined;
  admissionGates: readonly string[];
  templateGates: readonly string[];
  deactivatedBy: string | undefined;
  hold: HoldRecord | undefined;
  labelPredatesController: boolean;
}

interface Queue extends Meta {
  apiVersion: string;
  /** `undefined` for `None`. */
  stopPolicy: string | undefined;
  activeCondition: Condition | undefined;
  pending: number;
  admitted: number;
}

export interface LocalQueue extends Queue {
  type: 'LocalQueue';
  clusterQueue: string;
}

export interface Quota {
  flavor: string;
  resource: string;
  nominal: string;
  borrowingLimit: string | undefined;
  lendingLimit: string | undefined;
  reserved: string;
  used: string;
  borrowed: string;
}

export interface ClusterQueue extends Queue {
  type: 'ClusterQueue';
  cohort: string | undefined;
  strategy: string;
  quotas: readonly Quota[];
  checks: readonly string[];
  /** The namespaces that it admits from. `some` where that depends on labels, which we do not read. */
  namespaces: 'all' | 'some' | readonly string[];
}

export interface Cohort extends Meta {
  type: 'Cohort';
  parent: string | undefined;
  quotas: readonly Quota[];
}

export interface ResourceFlavor extends Meta {
  type: 'ResourceFlavor';
  nodeLabels: Readonly<Record<string, string>>;
  taints: readonly Taint[];
  /** Kueue adds these to the Pods that it admits. */
  tolerations: readonly Toleration[];
}

export interface AdmissionCheck extends Meta {
  type: 'AdmissionCheck';
  controllerName: string;
  activeCondition: Condition | undefined;
}

export interface WorkloadPriorityClass extends Meta {
  type: 'WorkloadPriorityClass';
  value: number;
}

/** A `FailedCreate` Event, the only one that verdicts need. */
export interface CreateFailure extends Meta {
  type: 'Event';
  about: string;
  message: string;
  firstAt: number;
  at: number;
}

/** The controller's Lease. */
export interface Lease extends Meta {
  type: 'Lease';
  holder: string | undefined;
  expires: number;
  /** `undefined` for all. */
  namespaces: readonly string[] | undefined;
}

/** An object that can be part of a row. */
export type Member = Job | Owner | Pod | Workload | CreateFailure;
export type Setting =
  LocalQueue | ClusterQueue | Cohort | ResourceFlavor | AdmissionCheck | WorkloadPriorityClass | Lease;
export type Slim = Member | Setting;
