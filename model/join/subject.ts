import { NO_ITEMS } from '../objects/fields';
import type {
  ClusterQueue,
  CreateFailure,
  Job,
  LocalQueue,
  Member,
  Owner,
  Pod,
  Slim,
  Workload,
} from '../objects/types';
import { holdsQuota, isUnfinished, standing } from '../objects/workload';
import { JOBS, PODS, kindId } from '../resources';
import { groupNameOf, type Graph } from './graph';
import type { Settings } from './settings';

/** Whether all objects of a kind are known in a namespace. Only then does a missing one mean that there is none. */
export type Sees = (kind: string, namespace: string) => boolean;

export interface Coverage {
  sees: Sees;
  /** Kueue is known not to be installed. */
  withoutKueue: boolean;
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
  jobs: readonly Job[];
  pods: readonly Pod[];
  /** The one that the verdict rests on comes first. */
  workloads: readonly Workload[];
  createFailures: readonly CreateFailure[];
  localQueue: Lookup<LocalQueue>;
  clusterQueue: Lookup<ClusterQueue>;
  priorityClassMissing: boolean;
  podsSeen: boolean;
  workloadsSeen: boolean;
  withoutKueue: boolean;
}

export const found = <T>(lookup: Lookup<T>): T | undefined => (lookup === 'missing' ? undefined : lookup);

export const isPodGroup = (subject: Subject) => subject.apiVersion === '' && subject.kind === 'PodGroup';

export const isOrphan = (subject: Subject) =>
  subject.uid === subject.workloads[0]?.uid && subject.kind === 'Workload';

export const rootJob = ({ root }: Subject): Job | undefined => (root?.type === 'Job' ? root : undefined);

/** The Workload that the verdict rests on, unless it has finished. */
export const liveWorkload = ({ workloads: [first] }: Subject) =>
  first && isUnfinished(first) ? first : undefined;

type Named = Pick<Subject, 'apiVersion' | 'kind' | 'name' | 'uid' | 'created'>;

const oldestFirst = (a: Member, b: Member) => a.created - b.created || (a.uid < b.uid ? -1 : 1);

/** A running slice outranks the pending one that would replace it. */
const rank = (workload: Workload) =>
  (isUnfinished(workload) ? 4 : 0) +
  (workload.deleting === undefined ? 2 : 0) +
  (holdsQuota(workload) ? 1 : 0);

const byRelevance = (a: Workload, b: Workload) => rank(b) - rank(a) || oldestFirst(b, a);

function only<T extends Member['type']>(members: readonly Member[], type: T) {
  const matching = members.filter((member): member is Extract<Member, { type: T }> => member.type === type);
  // `slice` drops the spare capacity that `filter` leaves.
  return matching.length > 0 ? matching.sort(oldestFirst).slice() : NO_ITEMS;
}

function named(
  type: { apiVersion: string; kind: string },
  { name, uid, created }: Omit<Named, 'apiVersion' | 'kind'>,
): Named {
  return { apiVersion: type.apiVersion, kind: type.kind, name, uid, created };
}

function identify(
  key: string,
  root: Subject['root'],
  pods: readonly Pod[],
  workload: Workload | undefined,
  sees: Sees,
) {
  if (root) return named(root.type === 'Owner' ? root : root.type === 'Job' ? JOBS : PODS, root);
  const group = groupNameOf(key);
  const first = workload ?? pods[0];
  if (!first) return undefined;
  if (group) {
    const ownedByPods = (workload?.ownerKind ?? 'Pod') === 'Pod';
    if (pods.length > 0 || !ownedByPods || !sees('Pod', first.namespace)) {
      const created = Math.min(first.created, pods[0]?.created ?? Infinity);
      return named({ apiVersion: '', kind: 'PodGroup' }, { name: group, uid: first.uid, created });
    }
  } else if (workload?.controller && !sees(kindId(workload.controller), workload.namespace)) {
    if (standing(workload, 'Finished')?.reason === 'OwnerNotFound') return undefined;
    return named(workload.controller, { ...workload.controller, created: workload.created });
  }
  return workload && isUnfinished(workload)
    ? named({ apiVersion: workload.apiVersion, kind: 'Workload' }, workload)
    : undefined;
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
  createFailures: NO_ITEMS,
  localQueue: undefined,
  clusterQueue: undefined,
  priorityClassMissing: false,
  podsSeen: true,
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

/** `undefined` if the key stands for no row. */
export function assembleSubject(
  key: string,
  graph: Graph,
  settings: Settings,
  coverage: Coverage,
): Subject | undefined {
  const members = graph.membersOf(key);
  const namespace = members[0]?.namespace ?? '';
  const { sees } = coverage;
  const own = members.find((member) => member.uid === key);
  const root = own?.type === 'Workload' || own?.type === 'Event' ? undefined : own;
  const pods = only(members, 'Pod');
  const workloads = only(members, 'Workload').toSorted(byRelevance);
  const identity = identify(key, root, pods, workloads[0], sees);
  if (!identity) return undefined;

  const lookUp = <T extends 'LocalQueue' | 'ClusterQueue' | 'WorkloadPriorityClass'>(
    type: T,
    name?: string,
    scope = '',
  ) =>
    name
      ? (settings.get(type, name, scope) ?? (sees(type, scope) ? ('missing' as const) : undefined))
      : undefined;
  const submission = root ?? pods[0];
  const localQueue = lookUp('LocalQueue', workloads[0]?.queue ?? submission?.queue, namespace);
  const parent = root?.controller && graph.get(root.controller.uid);
  return {
    namespace,
    apiVersion: identity.apiVersion,
    kind: identity.kind,
    name: identity.name,
    uid: identity.uid,
    created: identity.created,
    root,
    parent: parent?.type === 'Owner' && parent.namespace === namespace ? parent : undefined,
    jobs: only(members, 'Job'),
    pods,
    workloads,
    createFailures: only(members, 'Event'),
    localQueue,
    clusterQueue: lookUp('ClusterQueue', found(localQueue)?.clusterQueue),
    priorityClassMissing: lookUp('WorkloadPriorityClass', submission?.priorityClass) === 'missing',
    podsSeen: sees('Pod', namespace),
    workloadsSeen: sees('Workload', namespace),
    withoutKueue: coverage.withoutKueue,
  };
}
