/**
 * `managedBy` cannot be changed, so the Job is replaced. The copy cannot run until the original is gone, and
 * carries what it needs to be finished by whoever finds it.
 */
import type { Change } from '../api/actions';
import { rootJob, type Subject } from '../join/subject';
import { BUILT_IN_CONTROLLER, IGNORED_MANAGED_BY_LABEL, QUEUE_LABEL, RECREATED_FROM } from '../names';
import { record, text, type Json } from '../objects/fields';
import type { Job, Recreation } from '../objects/types';
import { holdsQuota, isUnfinished } from '../objects/workload';
import { JOBS } from '../resources';
import { mergePatch } from './change';
import { make, refuse, unchanged, type Plan } from './plan';

const GENERATED_LABELS = [
  'controller-uid',
  'job-name',
  'batch.kubernetes.io/controller-uid',
  'batch.kubernetes.io/job-name',
];
const STALE_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'batch.kubernetes.io/job-tracking',
];
const MAX_JOB_NAME = 63;
/** The Pods of an Indexed Job add their index to the name. */
const INDEX_ROOM = 6;

/** The same on every try, so that a retry finds the copy instead of making another. */
export function copyName({ name, uid }: { name: string; uid: string }): string {
  const suffix = `-${uid.replaceAll('-', '').slice(0, 8)}`;
  return name.slice(0, MAX_JOB_NAME - suffix.length - INDEX_ROOM).replace(/[.-]+$/, '') + suffix;
}

/** The checks alone: the changes need the whole Job, and come from `recreation`. */
export function planRecreate(subject: Subject, managedBy: string | undefined): Plan {
  const job = rootJob(subject);
  if (!job) return refuse('Only a batch Job can be recreated.');
  if ((job.managedBy ?? BUILT_IN_CONTROLLER) === managedBy)
    return unchanged(`It is already managed by ${managedBy}.`);
  if (job.controller)
    return refuse(
      `Its ${job.controller.kind} ${job.controller.name} made it. Change managedBy there, and delete this Job.`,
    );
  if (job.recreation)
    return refuse('It is a copy whose recreation did not finish. Resume or delete it first.');
  if (job.deleting !== undefined) return refuse('It is being deleted.');
  if (job.prebuiltWorkload) return refuse('It names a prebuilt Workload, which would be deleted with it.');
  const ranBefore = subject.workloads.some(({ conditions }) =>
    conditions.some(({ type }) => type === 'Evicted'),
  );
  if (
    job.started !== undefined ||
    job.active + job.succeeded + job.failed + subject.pods.length > 0 ||
    ranBefore
  ) {
    return refuse('It has started, so a copy would run its work twice.');
  }
  if (job.queue && !subject.workloadsSeen && !subject.withoutKueue)
    return refuse('Its Workload cannot be seen.');
  const workloads = subject.workloads.filter(isUnfinished);
  if (workloads.some(({ active }) => !active))
    return refuse('Its Workload is inactive, and a copy would escape that hold.');
  if (workloads.some(holdsQuota)) return refuse('Its Workload holds quota, so it may start at any moment.');
  const message = `Creates ${copyName(job)} under ${managedBy}, then deletes ${job.name}. The copy has a new name, and a new place in its queue.`;
  return make([], message, { irreversible: true });
}

const without = (fields: unknown, keys: readonly string[]) =>
  Object.fromEntries(Object.entries(record(fields)).filter(([key]) => !keys.includes(key)));

export function recreation(job: Job, whole: Json, managedBy: string): { create: Change; saved: Recreation } {
  const metadata = record(whole.metadata);
  const spec = record(whole.spec);
  const template = record(spec.template);
  const generated = spec.manualSelector === true ? [] : GENERATED_LABELS;
  const saved = {
    uid: job.uid,
    resourceVersion: text(metadata.resourceVersion) ?? '',
    queue: job.queue,
    suspend: job.suspended,
    held: false,
  };
  const name = copyName(job);
  const body = {
    apiVersion: JOBS.apiVersion,
    kind: JOBS.kind,
    metadata: {
      name,
      namespace: job.namespace,
      labels: without(metadata.labels, [...generated, QUEUE_LABEL, IGNORED_MANAGED_BY_LABEL]),
      annotations: {
        ...without(metadata.annotations, STALE_ANNOTATIONS),
        [RECREATED_FROM]: JSON.stringify(saved),
      },
      ownerReferences: metadata.ownerReferences,
    },
    spec: {
      ...without(spec, spec.manualSelector === true ? [] : ['selector']),
      managedBy,
      suspend: true,
      template: {
        ...template,
        metadata: {
          ...record(template.metadata),
          labels: without(record(template.metadata).labels, generated),
        },
      },
    },
  };
  const description = 'Create the copy, suspended and in no queue';
  return {
    saved,
    create: {
      apiVersion: JOBS.apiVersion,
      kind: JOBS.kind,
      namespace: job.namespace,
      name,
      uid: '',
      verb: 'create',
      body,
      description,
    },
  };
}

export const finishRecreation = (copy: Job, { queue, suspend }: Recreation) =>
  mergePatch(copy, "Give the copy the original's queue and suspension", {
    metadata: { annotations: { [RECREATED_FROM]: null }, ...(queue && { labels: { [QUEUE_LABEL]: queue } }) },
    spec: { suspend },
  });
