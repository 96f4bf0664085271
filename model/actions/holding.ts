/** What `hold` and `resume` share. Under Kueue, which would revert `spec.suspend`, they set the label; outside it, that field. */
import { kindTakesLabel } from '../activeness/label';
import type { Subject } from '../join/subject';
import type { Job, Owner } from '../objects/types';
import { isExternal } from '../verdict/facts';
import type { Judged } from '../verdict/judge';
import { outcomeOf } from '../verdict/outcome';
import { mergePatch } from './change';
import { FINISHED, refuse, type Plan } from './plan';
import { childRefusal } from './top-owner';

export const NO_ENFORCER = 'Nothing can enforce the label: no Gatehouse controller is running';

export const setSuspend = (job: Job, suspend: boolean) =>
  mergePatch(job, `Set spec.suspend to ${suspend}`, { spec: { suspend } });

export const mayIgnoreSuspend = (job: Job) =>
  isExternal(job) && `${job.managedBy} runs this Job and may ignore spec.suspend.`;

/** The object to write on, or why there is none. */
export function holdable(subject: Subject): Job | Owner | Plan {
  const { root, kind } = subject;
  if (outcomeOf(subject)) return refuse(FINISHED);
  if (!kindTakesLabel(kind) || root?.type === 'Pod')
    return refuse(`A ${kind} cannot be held or resumed: stopping it would delete it.`);
  if (!root) return refuse(`This ${kind} cannot be read, so its label cannot be changed.`);
  return childRefusal(subject) ?? root;
}

export const hasStopped = (job: Judged | undefined) =>
  job !== undefined &&
  (job.subject.workloadsSeen || job.row.activeness === 'suspended'
    ? ['inactive', 'suspended'].includes(job.row.activeness)
    : job.subject.jobs.every(({ suspended }) => suspended)) &&
  job.row.pods.running === 0 &&
  !['stopping', 'stop-overdue'].includes(job.row.reason ?? '');
