import type { NodeFacts } from '../nodes/facts';
import { NO_ITEMS } from '../objects/fields';
import type {
  ClusterQueue,
  Job,
  LocalQueue,
  Member,
  ObjectEvent,
  Owner,
  PersistentVolumeClaim,
  Pod,
  Slim,
  Workload,
} from '../objects/types';
import { holdsQuota, isUnfinished } from '../objects/workload';
import { PODS } from '../resources';

/** Whether all objects of a kind are known in a namespace. Only then does a missing one mean that there is none. */
export type Sees = (kind: string, namespace: string) => boolean;

export interface Coverage {
  sees: Sees;
  /** Kueue is known not to be installed. */
  withoutKueue: boolean;
  /** It is not known whether an autoscaler is answering, as in a snapshot from before their Events were kept. */
  scaleUpsUnknown?: boolean;
}

/** `undefined` where it cannot be told whether the queue exists. */
export type Lookup<T> = T | 'missing' | undefined;

/** Everything that one row's verdict rests on. */
export interface Subject {
  namespace: string;
  /** Empty for a pod group, which is no object. */
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  created: number;
  /** The row's own object, where there is one and it can be read. */
  root: Job | Pod | Owner | undefined;
  parent: Owner | undefined;
  /** The objects below the root that are neither Jobs nor Pods, such as a RayCluster or a scheduler's PodGroup. */
  owners: readonly Owner[];
  /** Children that Kueue queues one by one, and which are rows of their own. */
  queuedApart: readonly (Job | Pod | Owner)[];
  jobs: readonly Job[];
  pods: readonly Pod[];
  /** The one that the verdict rests on comes first. */
  workloads: readonly Workload[];
  /** Deleted Pods that had failed. Only a watch knows them. */
  formerPods: readonly Pod[];
  /** By the UID of the object that they are about, newest first. */
  events: ReadonlyMap<string, readonly ObjectEvent[]>;
  /** By name, those of its Pods that have not started. A claim that may or may not exist is left out. */
  claims: ReadonlyMap<string, PersistentVolumeClaim | 'missing'>;
  /** The job for which Kueue last took its quota. */
  preemptor: { namespace: string; kind: string; name: string } | undefined;
  localQueue: Lookup<LocalQueue>;
  clusterQueue: Lookup<ClusterQueue>;
  /** `undefined` where the Nodes cannot be read. */
  nodes: NodeFacts | undefined;
  priorityClassMissing: boolean;
  /** A PriorityClass that its Pod templates name and that does not exist. */
  missingPodPriorityClass: string | undefined;
  podsSeen: boolean;
  /** Every kind between its root and its Pods can be read, so a Pod of its own would be among `pods`. */
  ownersSeen: boolean;
  eventsSeen: boolean;
  scaleUpsUnknown: boolean;
  workloadsSeen: boolean;
  withoutKueue: boolean;
}

export const found = <T>(lookup: Lookup<T>): T | undefined => (lookup === 'missing' ? undefined : lookup);

export const isPodGroup = (subject: Subject) => subject.apiVersion === '' && subject.kind === 'PodGroup';

export const isBareWorkload = (subject: Subject) =>
  subject.uid === subject.workloads[0]?.uid && subject.kind === 'Workload';

/** On a MultiKueue worker, a Workload gets its job only once it is admitted. */
export const isOrphan = (subject: Subject) => isBareWorkload(subject) && !subject.workloads[0]?.isFromManager;

export const NO_ENTRIES: ReadonlyMap<string, never> = new Map<string, never>();

export const eventsAbout = ({ events }: Subject, { uid }: { uid: string }): readonly ObjectEvent[] =>
  events.get(uid) ?? NO_ITEMS;

export const rootOwner = ({ root }: Subject): Owner | undefined =>
  root?.type === 'Owner' ? root : undefined;

export const rootJob = ({ root }: Subject): Job | undefined => (root?.type === 'Job' ? root : undefined);

/** The Workload that the verdict rests on, unless it has finished. */
export const liveWorkload = ({ workloads: [first] }: Subject) =>
  first && isUnfinished(first) ? first : undefined;

type Named = Pick<Subject, 'apiVersion' | 'kind' | 'name' | 'uid' | 'created'>;

export const oldestFirst = (a: Member, b: Member) => a.created - b.created || (a.uid < b.uid ? -1 : 1);

/** A running slice outranks the pending one that would replace it. */
const rank = (workload: Workload) =>
  (isUnfinished(workload) ? 4 : 0) +
  (workload.deleting === undefined ? 2 : 0) +
  (holdsQuota(workload) ? 1 : 0);

export const byRelevance = (a: Workload, b: Workload) => rank(b) - rank(a) || oldestFirst(b, a);

export function named(
  type: { apiVersion: string; kind: string },
  { name, uid, created }: Omit<Named, 'apiVersion' | 'kind'>,
): Named {
  return { apiVersion: type.apiVersion, kind: type.kind, name, uid, created };
}

/** A Pod by itself, whatever row it may belong to. */
export const loneSubject = (pod: Pod): Subject => ({
  ...named(PODS, pod),
  namespace: pod.namespace,
  root: pod,
  parent: undefined,
  jobs: NO_ITEMS,
  pods: [pod],
  workloads: NO_ITEMS,
  owners: NO_ITEMS,
  queuedApart: NO_ITEMS,
  formerPods: NO_ITEMS,
  events: NO_ENTRIES,
  claims: NO_ENTRIES,
  preemptor: undefined,
  localQueue: undefined,
  clusterQueue: undefined,
  nodes: undefined,
  priorityClassMissing: false,
  missingPodPriorityClass: undefined,
  podsSeen: true,
  ownersSeen: true,
  eventsSeen: false,
  scaleUpsUnknown: true,
  workloadsSeen: false,
  withoutKueue: false,
});

/** The subject with newer copies of some of its objects. `undefined` stands for one that is gone. */
export function withUpdates(subject: Subject, updates: ReadonlyMap<string, Slim | undefined>): Subject {
  const current = <T extends Member>(object: T) =>
    updates.has(object.uid) ? (updates.get(object.uid) as T | undefined) : object;
  return {
    ...subject,
    root: subject.root && current(subject.root),
    jobs: subject.jobs.flatMap((job) => current(job) ?? []),
    pods: subject.pods.flatMap((pod) => current(pod) ?? []),
    workloads: subject.workloads.flatMap((workload) => current(workload) ?? []).sort(byRelevance),
  };
}
