import { liveWorkload, type Subject } from '../join/subject';
import { preemption } from '../objects/workload';

const WHY = new Map([
  ['InClusterQueue', ', which has a higher priority'],
  ['InCohortReclamation', ', whose queue took back quota that it had lent'],
  ['InCohortFairSharing', ', for fair sharing within the cohort'],
  ['InCohortReclaimWhileBorrowing', ', which has a higher priority to borrow'],
]);

/** Who took its quota, and why. `undefined` unless it was preempted. */
export function preemptionSentence(subject: Subject): string | undefined {
  const condition = preemption(liveWorkload(subject));
  if (!condition) return undefined;
  const { preemptor, namespace } = subject;
  const where = preemptor?.namespace === namespace ? '' : `${preemptor?.namespace}/`;
  const who = preemptor ? `${preemptor.kind} ${where}${preemptor.name}` : 'another job';
  const said = / due to [^;.]+/.exec(condition.message)?.[0];
  return `Preempted by ${who}${WHY.get(condition.reason) ?? said ?? ''}.`;
}
