import { NO_ITEMS } from '../objects/fields';
import { kindIdOf } from '../objects/slim';
import { kindId } from '../resources';
import { isPodGroup, type Sees, type Subject } from './subject';

const ownKind = (subject: Subject) => (isPodGroup(subject) ? 'Pod' : kindId(subject));

/**
 * A row needs the right on its own kind. Only an owner such as a JobSet is also shown on the strength of its
 * Workload, which names it.
 */
export function isVisible(subject: Subject, may: Sees): boolean {
  const { namespace, root } = subject;
  const kind = ownKind(subject);
  const throughWorkload = may('Workload', namespace) && subject.workloads.length > 0;
  if (isPodGroup(subject)) return may('Pod', namespace) && (throughWorkload || subject.pods.length > 0);
  return kind.includes('.')
    ? throughWorkload || (root !== undefined && may(kind, namespace))
    : may(kind, namespace) && (root !== undefined || throughWorkload);
}

/** The kinds in the subject that the user may not read, as a key: users with the same key get the same verdict. */
export function hiddenKinds(subject: Subject, may: Sees): string {
  const { namespace, root, parent } = subject;
  let hidden = '';
  if (!may('Job', namespace) && subject.jobs.length > 0) hidden += ' Job';
  if (!may('Pod', namespace)) hidden += ' Pod';
  if (!may('Workload', namespace) && !subject.withoutKueue) hidden += ' Workload';
  if (subject.createFailures.length > 0 && !may('Event', namespace)) hidden += ' Event';
  if (subject.localQueue && !may('LocalQueue', namespace)) hidden += ' LocalQueue';
  if (subject.clusterQueue && !may('ClusterQueue', '')) hidden += ' ClusterQueue';
  if (subject.priorityClassMissing && !may('WorkloadPriorityClass', '')) hidden += ' WorkloadPriorityClass';
  if (root?.type === 'Owner' && !may(kindIdOf(root), namespace)) hidden += ' root';
  if (parent && !may(kindIdOf(parent), namespace)) hidden += ' parent';
  return hidden;
}

/** The subject as it would be had Gatehouse only the user's rights, so that no message can quote what is hidden. */
export function restrict(subject: Subject, hidden: string): Subject {
  const kinds = hidden.split(' ');
  const unless = <T>(kind: string, value: T) => (kinds.includes(kind) ? undefined : value);
  const workloads = unless('Workload', subject.workloads) ?? NO_ITEMS;
  const localQueue = unless('LocalQueue', subject.localQueue);
  return {
    ...subject,
    uid: isPodGroup(subject) ? ((workloads[0] ?? subject.pods[0])?.uid ?? subject.uid) : subject.uid,
    root: unless('root', subject.root),
    parent: unless('parent', subject.parent),
    jobs: unless('Job', subject.jobs) ?? NO_ITEMS,
    pods: unless('Pod', subject.pods) ?? NO_ITEMS,
    workloads,
    createFailures: unless('Event', subject.createFailures) ?? NO_ITEMS,
    localQueue,
    clusterQueue: localQueue && unless('ClusterQueue', subject.clusterQueue),
    priorityClassMissing: unless('WorkloadPriorityClass', subject.priorityClassMissing) ?? false,
    podsSeen: unless('Pod', subject.podsSeen) ?? false,
    workloadsSeen: unless('Workload', subject.workloadsSeen) ?? false,
  };
}
