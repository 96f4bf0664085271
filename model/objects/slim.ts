import { LEASE_NAME, LEASE_NAMESPACES } from '../names';
import { isKnownKind, kindId, type KnownKind } from '../resources';
import { at, commaList, integer, record, text, time, type Json } from './fields';
import { slimJob, slimOwner } from './job';
import { identity } from './metadata';
import { slimPod } from './pod';
import { slimAdmissionCheck, slimClusterQueue, slimCohort, slimFlavor, slimLocalQueue } from './queue';
import type { CreateFailure, Lease, Slim } from './types';
import { slimWorkload } from './workload';

export const CREATE_FAILURE_REASON = 'FailedCreate';

/** When an Event last happened, in either of the two Event APIs. */
export const eventTime = (raw: Json) =>
  time(at(raw, 'series', 'lastObservedTime')) ??
  time(raw.lastTimestamp ?? raw.deprecatedLastTimestamp) ??
  time(raw.eventTime) ??
  time(record(raw.metadata).creationTimestamp);

function slimEvent(raw: Json): CreateFailure | undefined {
  const about = text(record(raw.involvedObject ?? raw.regarding).uid);
  if (raw.reason !== CREATE_FAILURE_REASON || !about) return undefined;
  const lastAt = eventTime(raw) ?? 0;
  return {
    type: 'Event',
    ...identity(record(raw.metadata), 'Event'),
    about,
    message: text(raw.message ?? raw.note) ?? '',
    firstAt: time(raw.firstTimestamp ?? raw.deprecatedFirstTimestamp) ?? lastAt,
    at: lastAt,
  };
}

export function slimLease(raw: Json): Lease | undefined {
  const metadata = record(raw.metadata);
  if (metadata.name !== LEASE_NAME) return undefined;
  const spec = record(raw.spec);
  const namespaces = commaList(record(metadata.annotations)[LEASE_NAMESPACES]);
  return {
    type: 'Lease',
    ...identity(metadata, 'Lease'),
    holder: text(spec.holderIdentity),
    expires: (time(spec.renewTime) ?? 0) + (integer(spec.leaseDurationSeconds) ?? 0) * 1000,
    namespaces: namespaces.length > 0 ? namespaces : undefined,
  };
}

const PROJECTIONS: Record<KnownKind, (raw: Json, apiVersion: string) => Slim | undefined> = {
  Job: slimJob,
  Pod: slimPod,
  Event: slimEvent,
  Lease: slimLease,
  Workload: slimWorkload,
  LocalQueue: slimLocalQueue,
  ClusterQueue: slimClusterQueue,
  Cohort: slimCohort,
  ResourceFlavor: slimFlavor,
  AdmissionCheck: slimAdmissionCheck,
  WorkloadPriorityClass: (raw) => ({
    type: 'WorkloadPriorityClass',
    ...identity(record(raw.metadata), 'WorkloadPriorityClass'),
    value: integer(raw.value) ?? 0,
  }),
};

/** `undefined` for an object that says nothing about jobs. Never throws. */
export function slim(raw: unknown, type: { apiVersion: string; kind: string }): Slim | undefined {
  const id = kindId(type);
  if (isKnownKind(id)) return PROJECTIONS[id](record(raw), type.apiVersion);
  if (id === 'Event.events.k8s.io') return slimEvent(record(raw));
  return slimOwner(record(raw), type.apiVersion, type.kind);
}

export const kindIdOf = (object: Slim): string => (object.type === 'Owner' ? kindId(object) : object.type);
