import { isPodGroup, type Subject } from '../join/subject';
import { hasEnded } from '../objects/pod';
import type { Outcome } from '../objects/types';
import { standing } from '../objects/workload';
import { latest } from './finding';

function groupOutcome({ pods, workloads: [workload] }: Subject): Outcome | undefined {
  if (!pods.every(hasEnded)) return undefined;
  const succeeded = pods.filter(({ phase }) => phase === 'Succeeded').length;
  const complete = succeeded >= (latest(pods.map(({ groupSize }) => groupSize)) || pods.length);
  // While its Workload is unfinished, failed Pods may yet be replaced.
  if (!complete && workload && !standing(workload, 'Finished')) return undefined;
  return {
    succeeded: complete || succeeded === pods.length,
    at: latest(pods.map(({ finishedAt }) => finishedAt)) || undefined,
    message: pods.find(({ failure }) => failure)?.failure ?? '',
  };
}

/** How the job ended, if it has. */
export function outcomeOf(subject: Subject): Outcome | undefined {
  const { root } = subject;
  if (root?.type === 'Job') return root.outcome;
  if (root?.type === 'Pod') {
    return hasEnded(root)
      ? { succeeded: root.phase === 'Succeeded', at: root.finishedAt, message: root.failure ?? '' }
      : undefined;
  }
  if (isPodGroup(subject) && subject.pods.length > 0) return groupOutcome(subject);
  // Of any other kind only the Workload tells. Its other reasons, such as a replaced slice, are not the job's end.
  const finished = standing(subject.workloads[0], 'Finished');
  const ended = finished && ['Succeeded', 'Failed'].includes(finished.reason);
  // Kueue also says `Succeeded` of a group that it will not retry.
  const [, done, due] = /^Pods succeeded: (\d+)\/(\d+)/.exec(finished?.message ?? '') ?? [];
  return (
    root?.outcome ??
    (ended
      ? {
          succeeded: finished.reason === 'Succeeded' && done === due,
          at: finished.at,
          message: finished.message,
        }
      : undefined)
  );
}
