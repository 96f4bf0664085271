import type { QueueChoice } from '../api/detail';
import { suits } from '../objects/placement';
import type { ClusterQueue, LocalQueue } from '../objects/types';
import type { Judged } from '../verdict/judge';
import { byText } from '../wording';
import { CohortTree, nanos } from './cohorts';
import { multiKueueMoveProblem } from './multikueue-move';
import { queueStatus } from './queues';
import type { VisibleSettings } from './visible-settings';

type Fit = Pick<QueueChoice, 'fits' | 'problem'>;

const never = (problem: string): Fit => ({ fits: false, problem });

function fitIn(
  queue: ClusterQueue,
  localQueue: LocalQueue,
  { row, subject }: Judged,
  settings: VisibleSettings,
  tree: CohortTree,
): Fit {
  const { namespaces, quotas } = queue;
  if (typeof namespaces !== 'string' && !namespaces.includes(row.namespace))
    return never('It does not admit from this namespace');
  const resources = Object.keys(row.requests);
  const lacking = resources.find((resource) => quotas.every((quota) => quota.resource !== resource));
  if (lacking) return never(`It offers no ${lacking}`);

  // Resources that share a flavor must all fit in the same one.
  const isLargeEnough = (flavor: string) =>
    quotas.every(
      (quota) =>
        quota.flavor !== flavor || nanos(row.requests[quota.resource]) <= tree.capacity(queue, quota),
    );
  const servedBy = (accepts: (flavor: string) => boolean) =>
    resources.every((resource) =>
      quotas.some((quota) => quota.resource === resource && accepts(quota.flavor)),
    );
  const placements = subject.workloads[0]?.placements ?? [];
  const suitability = (name: string) => {
    const flavor = settings.get('ResourceFlavor', name);
    return flavor ? placements.map((placement) => suits(flavor, placement)) : [undefined];
  };
  // Pod sets may each take another flavor, so for several of them only a yes is certain.
  const isOnePodSet = placements.length <= 1;
  if (!servedBy(isLargeEnough)) {
    return isOnePodSet || new Set(quotas.map(({ flavor }) => flavor)).size === 1
      ? never('Its quota is too small, even with borrowing')
      : { fits: null, problem: null };
  }
  if (isOnePodSet && !servedBy((flavor) => isLargeEnough(flavor) && !suitability(flavor).includes(false))) {
    return never("Its flavors' taints or labels rule the job out");
  }
  const admitsFromHere = namespaces !== 'some' || localQueue.admitted > 0;
  return {
    fits:
      (admitsFromHere && servedBy((flavor) => isLargeEnough(flavor) && suitability(flavor).every(Boolean))) ||
      null,
    problem: null,
  };
}

/** The namespace's other queues, those that are sure to fit first. */
export function queueChoices(job: Judged, settings: VisibleSettings): QueueChoice[] {
  const { namespace, queue: current } = job.row;
  const tree = new CohortTree(settings);
  const rank = ({ fits, problem }: Fit) => (problem ? 2 : fits ? 0 : 1);
  return settings
    .all('LocalQueue')
    .filter((localQueue) => localQueue.namespace === namespace && localQueue.name !== current)
    .map((localQueue): QueueChoice => {
      const { name, clusterQueue } = localQueue;
      const queue = settings.get('ClusterQueue', clusterQueue);
      const crossing = multiKueueMoveProblem(job.subject, settings.isMultiKueue(name, namespace));
      const { fits, problem } = crossing
        ? never(crossing)
        : queue
          ? fitIn(queue, localQueue, job, settings, tree)
          : { fits: null, problem: null };
      return {
        name,
        clusterQueue,
        fits,
        problem: (queue && queueStatus(queue).inactive) ?? queueStatus(localQueue).inactive ?? problem,
      };
    })
    .sort((a, b) => rank(a) - rank(b) || byText(a.name, b.name));
}
