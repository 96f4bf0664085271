import { IGNORED_MANAGED_BY_LABEL, RECREATED_FROM, WORKLOAD_ANNOTATION } from '../names';
import { kindId } from '../resources';
import { at, embedded, integer, names, record, text, time, word, type Json } from './fields';
import { conditionsOf, ownsSpecField, statusWritesOf, submitted, writesWhere } from './metadata';
import { podRequests } from './requests';
import type { Condition, Job, Outcome, Owner, Recreation } from './types';

function outcomeOf(conditions: readonly Condition[], successTypes: readonly string[]): Outcome | undefined {
  const end = conditions.find(
    ({ type, isTrue }) => isTrue && (type === 'Failed' || successTypes.includes(type)),
  );
  return end && { succeeded: end.type !== 'Failed', at: end.at, message: end.message || end.reason };
}

function recreationOf(annotation: string | undefined): Recreation | undefined {
  if (!annotation) return undefined;
  const { uid, resourceVersion, queue, suspend, held } = embedded(annotation);
  return {
    uid: text(uid) ?? '',
    resourceVersion: text(resourceVersion) ?? '',
    queue: text(queue),
    suspend: suspend !== false,
    held: held === true,
  };
}

export function slimJob(raw: Json): Job {
  const metadata = record(raw.metadata);
  const spec = record(raw.spec);
  const status = record(raw.status);
  const podSpec = record(record(spec.template).spec);
  const conditions = conditionsOf(status);
  return {
    type: 'Job',
    managedBy: word(spec.managedBy),
    ignoredManagedByLabel: word(record(metadata.labels)[IGNORED_MANAGED_BY_LABEL]),
    suspended: spec.suspend === true,
    suspendWrite: writesWhere(metadata, (entry) => ownsSpecField(entry, 'suspend'))[0],
    suspendChanged: conditions.find(({ type }) => type === 'Suspended')?.at,
    parallelism: integer(spec.parallelism) ?? 1,
    completions: integer(spec.completions),
    started: time(status.startTime),
    active: integer(status.active) ?? 0,
    ready: integer(status.ready),
    succeeded: integer(status.succeeded) ?? 0,
    failed: integer(status.failed) ?? 0,
    outcome: outcomeOf(conditions, ['Complete']),
    hasStatus: Object.keys(status).length > 0,
    statusWrites: statusWritesOf(metadata),
    templateGates: names(podSpec.schedulingGates),
    podRequests: podRequests(podSpec),
    recreation: recreationOf(text(record(metadata.annotations)[RECREATED_FROM])),
    workloadName: word(at(spec.template, 'metadata', 'annotations', WORKLOAD_ANNOTATION)),
    ...submitted(metadata, 'Job'),
  };
}

const GROUPS_WITH_MANAGED_BY = /\.(jobset\.x-k8s\.io|kubeflow\.org|ray\.io|workload\.codeflare\.dev)$/;

/** Kinds whose spec says who runs them, or (CronJob) what an unfinished Job does to the next. */
export const hasOwnershipFields = (type: { apiVersion: string; kind: string }) =>
  GROUPS_WITH_MANAGED_BY.test(kindId(type)) || kindId(type) === 'CronJob.batch';

export function ownershipFields(raw: unknown) {
  const spec = record(record(raw).spec);
  return {
    managedBy: word(spec.managedBy) ?? word(record(spec.runPolicy).managedBy),
    concurrencyPolicy: word(spec.concurrencyPolicy),
  };
}

export function slimOwner(raw: Json, apiVersion: string, kind: string): Owner {
  const metadata = record(raw.metadata);
  const suspend = record(raw.spec).suspend ?? at(raw.spec, 'runPolicy', 'suspend');
  const statusWrites = statusWritesOf(metadata);
  return {
    type: 'Owner',
    apiVersion,
    kind: text(kind) ?? 'Unknown',
    suspended: typeof suspend === 'boolean' ? suspend : undefined,
    outcome: outcomeOf(conditionsOf(record(raw.status)), ['Complete', 'Completed', 'Succeeded']),
    // An owner that is watched as metadata has only its managed fields to show for a status.
    hasStatus: Object.keys(record(raw.status)).length + statusWrites.length > 0,
    statusWrites,
    ...ownershipFields(raw),
    ...submitted(metadata, kind),
  };
}
