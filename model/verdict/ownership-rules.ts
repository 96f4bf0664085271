/** The first door: which controller runs it, and is that controller there? */
import { liveWorkload, rootJob } from '../join/subject';
import { OWN_CONTROLLERS } from '../names';
import { standing } from '../objects/workload';
import { isExternal } from './facts';
import { dated, latest, type Rule } from './finding';

/** Such a copy may name a queue that does not exist, on purpose. */
export const unreleasedCopy: Rule = (subject) => {
  const job = rootJob(subject);
  if (!job?.recreation || !job.suspended) return undefined;
  return {
    reason: 'suspended',
    holder: job.suspendWrite?.manager,
    summary: job.recreation.held
      ? 'A copy of a job that was held; it stays held until it is resumed.'
      : 'A copy whose recreation did not finish; resuming it finishes that.',
    since: job.created,
  };
};

export const suspended: Rule = (subject) => {
  const job = rootJob(subject);
  if (!job?.suspended) return undefined;
  const holder = job.suspendWrite?.manager;
  return {
    reason: 'suspended',
    holder,
    summary: `Suspended${holder ? ` by ${holder}` : ''}.`,
    ...dated(job.suspendChanged ?? job.suspendWrite?.at, job.created),
  };
};

export const ownerSilent: Rule = (subject) => {
  const job = subject.root;
  if (!job || job.type === 'Pod' || !isExternal(job) || job.hasStatus) return undefined;
  const hasChildren = subject.jobs.length + subject.pods.length > 0;
  if (job.type === 'Owner' && (hasChildren || OWN_CONTROLLERS.includes(job.managedBy ?? '')))
    return undefined;
  return {
    reason: 'owner-silent',
    holder: job.managedBy,
    summary: `${job.managedBy} has never written its status, so nothing runs it.`,
    meanwhile: `Waits for ${job.managedBy} to pick it up.`,
    since: latest([job.created, standing(liveWorkload(subject), 'Admitted')?.at]),
  };
};
