/** What `hold` and `resume` share. Under Kueue, which would revert `suspend`, they set the label; outside it, that field. */
import { kindTakesLabel } from '../activeness/label';
import { SPEC_SUSPEND } from '../frameworks/framework';
import { rootOwner, type Subject } from '../join/subject';
import { record } from '../objects/fields';
import type { Job, Owner } from '../objects/types';
import { isExternal } from '../verdict/facts';
import type { Judged } from '../verdict/judge';
import { outcomeOf } from '../verdict/outcome';
import { mergePatch } from './change';
import { FINISHED, refuse, type Plan } from './plan';
import { childRefusal } from './top-owner';

export const NO_ENFORCER = 'Nothing can enforce the label: no Gatehouse controller is running';

/** `undefined` for a kind that has no such field, or none that we know. */
export const suspendFieldOf = (job: Job | Owner) =>
  job.type === 'Job' ? SPEC_SUSPEND : job.framework?.suspend;

export const noSuspendField = ({ kind }: Subject, root: Job | Owner) =>
  refuse(
    `It is in no Kueue queue, and ${root.type === 'Owner' && root.framework ? `a ${root.framework.label ?? kind} has no` : `Gatehouse does not know a ${kind}'s`} field that suspends it.`,
  );

export function setSuspend(job: Job | Owner, path: readonly string[], suspend: boolean) {
  const patch = path.reduceRight<unknown>((value, field) => ({ [field]: value }), suspend);
  return mergePatch(job, `Set ${path.join('.')} to ${suspend}`, record(patch));
}

export const mayIgnoreSuspend = (job: Job | Owner) =>
  isExternal(job) && `${job.managedBy} runs it, and may ignore that.`;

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
  (job.row.pods.running === 0 || rootOwner(job.subject)?.framework?.suspend?.stopsPods === false) &&
  !['stopping', 'stop-overdue'].includes(job.row.reason ?? '');
