import {
  ADMISSION_GATED_BY,
  DEACTIVATED_BY,
  HOLD_RECORD,
  IS_GROUP_WORKLOAD,
  JOB_UID_LABEL,
  LABEL_PREDATES_CONTROLLER,
  SLICE_REPLACEMENT_FOR,
} from '../names';
import {
  NO_ITEMS,
  at,
  commaList,
  embedded,
  integer,
  isRecord,
  list,
  names,
  record,
  records,
  sharedValues,
  text,
  time,
  word,
  type Json,
} from './fields';
import { conditionsOf, controllerOf, identity, ownsSpecField, toWrite } from './metadata';
import { placementsOf } from './placement';
import { podRequests, totalRequests } from './requests';
import type { Condition, HoldRecord, RequeueState, Reservation, Workload } from './types';

const GROUP_OWNER_KINDS = ['Pod', 'StatefulSet', 'LeaderWorkerSet'];
const sharedReservations = sharedValues<readonly Reservation[]>();

const requeueState = (state: unknown): RequeueState | undefined =>
  isRecord(state) ? { count: integer(state.count) ?? 0, at: time(state.requeueAt) } : undefined;

function holdRecord(annotation: string | undefined): HoldRecord | undefined {
  if (!annotation) return undefined;
  const saved = embedded(annotation);
  return {
    generation: integer(saved.generation),
    again: saved.again === true,
    requeue: requeueState(saved.requeueState),
  };
}

function reservationsOf(assignments: readonly Json[]): readonly Reservation[] {
  if (assignments.length === 0) return NO_ITEMS;
  return sharedReservations(
    JSON.stringify(assignments.map(({ flavors, resourceUsage }) => [flavors, resourceUsage])),
    () =>
      assignments.flatMap(({ flavors, resourceUsage }) =>
        Object.entries(record(resourceUsage)).map(([resource, quantity]) => ({
          flavor: text(record(flavors)[resource]) ?? '',
          resources: totalRequests([[{ [resource]: quantity }, 1]]),
        })),
      ),
  );
}

export function slimWorkload(raw: Json, apiVersion: string): Workload {
  const metadata = record(raw.metadata);
  const annotations = record(metadata.annotations);
  const spec = record(raw.spec);
  const status = record(raw.status);
  const admission = record(status.admission);
  const controller = controllerOf(metadata);
  const ownerKinds = records(metadata.ownerReferences).map(({ kind }) => word(kind) ?? '');
  const podSets = records(spec.podSets).map(({ template, count }) => ({
    podSpec: record(record(template).spec),
    count: integer(count) ?? 1,
  }));
  const timeLimit = integer(spec.maximumExecutionTimeSeconds) ?? Infinity;
  // v1beta1 misspells the field.
  const timeUsed =
    integer(status.accumulatedPastExecutionTimeSeconds ?? status.accumulatedPastExexcutionTimeSeconds) ?? 0;
  const checks = records(status.admissionChecks);
  const { uid, namespace, name, created } = identity(metadata, 'Workload');
  return {
    type: 'Workload',
    uid,
    namespace,
    name,
    created,
    apiVersion,
    resourceVersion: text(metadata.resourceVersion) ?? '',
    generation: integer(metadata.generation),
    deleting: time(metadata.deletionTimestamp),
    controller,
    ownerKind: controller?.kind ?? ownerKinds.find((kind) => kind !== 'Pod') ?? ownerKinds[0],
    isGroup:
      annotations[IS_GROUP_WORKLOAD] === 'true' ||
      (!controller && ownerKinds.some((kind) => GROUP_OWNER_KINDS.includes(kind))),
    jobUid: controller ? undefined : text(record(metadata.labels)[JOB_UID_LABEL]),
    replacesSlice: annotations[SLICE_REPLACEMENT_FOR] !== undefined,
    queue: word(spec.queueName),
    priority: integer(spec.priority) ?? 0,
    priorityClass: word(record(spec.priorityClassRef).name ?? spec.priorityClassName),
    hasPodPriority:
      record(spec.priorityClassRef).kind === 'PriorityClass' ||
      spec.priorityClassSource === 'scheduling.k8s.io/priorityclass',
    active: spec.active !== false,
    activeWrites: records(metadata.managedFields)
      .filter((entry) => ownsSpecField(entry, 'active'))
      .map((entry) => {
        const { manager, at: writtenAt } = toWrite(entry);
        return { manager, at: writtenAt, isCreator: ownsSpecField(entry, 'podSets') };
      }),
    conditions: conditionsOf(status),
    checks:
      checks.length === 0
        ? NO_ITEMS
        : checks.map((check) => ({
            name: word(check.name) ?? '',
            state: word(check.state) ?? 'Pending',
            message: word(check.message) ?? '',
            at: time(check.lastTransitionTime),
          })),
    requeue: requeueState(status.requeueState),
    everEvictedByKueue: records(at(status, 'schedulingStats', 'evictions')).some(
      ({ reason, underlyingCause }) => reason !== 'Deactivated' || Boolean(underlyingCause),
    ),
    pastTimeLimit: timeUsed >= timeLimit,
    podCount: podSets.reduce((sum, { count }) => sum + count, 0),
    placements: placementsOf(podSets.map(({ podSpec }) => podSpec)),
    requests: totalRequests(podSets.map(({ podSpec, count }) => [podRequests(podSpec), count])),
    clusterQueue: word(admission.clusterQueue),
    reservations: reservationsOf(records(admission.podSetAssignments)),
    worker: word(status.clusterName),
    admissionGates: commaList(annotations[ADMISSION_GATED_BY]),
    templateGates: names(podSets.flatMap(({ podSpec }) => list(podSpec.schedulingGates))),
    deactivatedBy: word(annotations[DEACTIVATED_BY]),
    hold: holdRecord(text(annotations[HOLD_RECORD])),
    labelPredatesController: annotations[LABEL_PREDATES_CONTROLLER] !== undefined,
  };
}

export const conditionOf = (workload: Workload | undefined, type: string): Condition | undefined =>
  workload?.conditions.find((condition) => condition.type === type);

/** The condition, if it is True. */
export function standing(workload: Workload | undefined, type: string): Condition | undefined {
  const condition = conditionOf(workload, type);
  return condition?.isTrue ? condition : undefined;
}

export const isUnfinished = (workload: Workload) => !standing(workload, 'Finished');

export const holdsQuota = (workload: Workload) =>
  isUnfinished(workload) && standing(workload, 'QuotaReserved') !== undefined;

export const isAdmitted = (workload: Workload) =>
  holdsQuota(workload) && standing(workload, 'Admitted') !== undefined;

export const isKueueDeactivation = (condition: { reason: string } | undefined): boolean =>
  condition?.reason.startsWith('DeactivatedDueTo') ?? false;

/** Kueue queues a reactivated Workload again only if this condition's reason is a plain `Deactivated`. */
export function requeueBlock(workload: Workload): Condition | undefined {
  const requeued = conditionOf(workload, 'Requeued');
  return requeued && !requeued.isTrue && isKueueDeactivation(requeued) && !holdsQuota(workload)
    ? requeued
    : undefined;
}
