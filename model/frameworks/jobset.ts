/** JobSet, and the two kinds that wrap other jobs: TrainJob and AppWrapper. */
import { at, integer, record, records, text, type Json } from '../objects/fields';
import { conditionsOf } from '../objects/metadata';
import type { OwnerStatus } from '../objects/types';
import {
  SPEC_SUSPEND,
  outcomeFromConditions,
  podTemplate,
  specManagedBy,
  whereTrue,
  type Framework,
} from './framework';

function statusByJobs(status: Json, jobCounts: unknown): OwnerStatus {
  const conditions = conditionsOf(status);
  const some = (field: string) => records(jobCounts).some((counts) => integer(counts[field]));
  const notCreated = conditions.find(({ type, isTrue }) => type === 'Created' && !isTrue);
  return {
    outcome: outcomeFromConditions(conditions),
    progress: some('ready') ? 'running' : some('active') ? 'has-pods' : 'no-pods',
    obstacle: notCreated && { type: 'error', message: notCreated.message, at: notCreated.at },
  };
}

export const JOBSET: Framework = {
  group: 'jobset.x-k8s.io',
  kind: 'JobSet',
  plural: 'jobsets',
  row: 'always',
  suspend: SPEC_SUSPEND,
  managedBy: specManagedBy('jobset.sigs.k8s.io/jobset-controller'),
  through: ['Job'],
  roleLabels: {
    role: ['jobset.sigs.k8s.io/replicatedjob-name'],
    index: ['jobset.sigs.k8s.io/job-index', 'batch.kubernetes.io/job-completion-index'],
  },
  readSpec(spec) {
    const jobs = records(spec.replicatedJobs);
    return {
      templates: jobs.map(({ template, replicas }) => {
        const job = record(record(template).spec);
        const size = Math.min(integer(job.parallelism) ?? 1, integer(job.completions) ?? Infinity);
        return podTemplate(job, size * (integer(replicas) ?? 1));
      }),
      gang: true,
      ordered:
        at(spec, 'startupPolicy', 'startupPolicyOrder') === 'InOrder' ||
        jobs.some(({ dependsOn }) => records(dependsOn).length > 0),
    };
  },
  readStatus: (status) => statusByJobs(status, status.replicatedJobsStatus),
};

export const TRAIN_JOB: Framework = {
  group: 'trainer.kubeflow.org',
  kind: 'TrainJob',
  plural: 'trainjobs',
  row: 'always',
  suspend: SPEC_SUSPEND,
  managedBy: specManagedBy('trainer.kubeflow.org/trainjob-controller'),
  through: ['JobSet.jobset.x-k8s.io', 'Job'],
  roleLabels: JOBSET.roleLabels,
  // Its templates are in its runtime, whose initializers go first.
  readSpec: () => ({ templates: [], gang: true, ordered: true }),
  readStatus: (status) => statusByJobs(status, status.jobsStatus),
};

export const APP_WRAPPER: Framework = {
  group: 'workload.codeflare.dev',
  kind: 'AppWrapper',
  plural: 'appwrappers',
  row: 'always',
  suspend: SPEC_SUSPEND,
  managedBy: specManagedBy('workload.codeflare.dev/appwrapper-controller'),
  // It may wrap a Deployment, whose Pods lead back to it only through this kind.
  through: ['ReplicaSet.apps'],
  roleLabels: undefined,
  readSpec: () => ({ templates: [], gang: true, ordered: true }),
  readStatus(status) {
    const phase = text(status.phase);
    const conditions = conditionsOf(status);
    const unhealthy = whereTrue(conditions, 'Unhealthy');
    const ended = phase === 'Succeeded' || phase === 'Failed';
    return {
      outcome: ended
        ? {
            succeeded: phase === 'Succeeded',
            at: conditions.find(({ type }) => type === 'QuotaReserved')?.at,
            reason: unhealthy?.reason ?? '',
            message: unhealthy?.message ?? '',
          }
        : undefined,
      progress: phase === 'Running' ? 'running' : 'no-pods',
      remark: unhealthy?.message,
      // Each reset removes its Pods and begins anew.
      changedAt: unhealthy?.at,
    };
  },
};
