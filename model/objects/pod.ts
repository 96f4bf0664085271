import { POD_GROUP_FAST_ADMISSION, POD_GROUP_NAME, POD_GROUP_TOTAL, WORKLOAD_ANNOTATION } from '../names';
import { integer, list, names, record, records, text, time, word, words, type Json } from './fields';
import { annotationOrLabel, submitted } from './metadata';
import { podRequests } from './requests';
import type { Pod, WaitingContainer } from './types';

/** Every other waiting reason is a fault. */
const ORDINARY_WAITS = ['ContainerCreating', 'PodInitializing'];
/** Between two backoffs a crashing container shows as terminated, not waiting. */
const CRASH_LOOP_RESTARTS = 2;

/** The kubelet's delay doubles from ten seconds, so the earlier ones add up to nearly the present one. */
function loopedMs(message: string): number {
  const [, minutes = 0, seconds = 0] = /^back-off (?:(\d{1,2})m)?(\d{1,2})s /.exec(message) ?? [];
  return Math.max(Number(minutes) * 60 + Number(seconds) - 10, 0) * 1000;
}

function containerFault(status: Json, podIsLive: boolean): WaitingContainer | undefined {
  const { waiting, terminated } = record(status.state);
  const container = word(status.name) ?? '';
  const reason = word(record(waiting).reason);
  const message = text(record(waiting).message) ?? '';
  if (reason && !ORDINARY_WAITS.includes(reason))
    return { container, reason, message, loopedMs: loopedMs(message) };
  const exitCode = integer(record(terminated).exitCode);
  if (podIsLive && exitCode && (integer(status.restartCount) ?? 0) >= CRASH_LOOP_RESTARTS) {
    return { container, reason: 'CrashLoopBackOff', message: `It exited with code ${exitCode}`, loopedMs: 0 };
  }
  return undefined;
}

export function slimPod(raw: Json): Pod {
  const metadata = record(raw.metadata);
  const annotations = record(metadata.annotations);
  const spec = record(raw.spec);
  const status = record(raw.status);
  const phase = word(status.phase) ?? 'Pending';
  const conditions = records(status.conditions);
  const scheduled = conditions.find(({ type }) => type === 'PodScheduled');
  const mainStatuses = records(status.containerStatuses);
  const statuses = [...records(status.initContainerStatuses), ...mainStatuses];
  let waiting: WaitingContainer | undefined;
  let runningSince: number | undefined;
  let finishedAt: number | undefined;
  let failure = phase === 'Failed' ? (text(status.message) ?? text(status.reason)) : undefined;
  for (const container of statuses) {
    const state = record(container.state);
    const ended = record(state.terminated);
    waiting ??= containerFault(container, phase === 'Running' || phase === 'Pending');
    if (mainStatuses.includes(container))
      runningSince ??= time(record(state.running).startedAt ?? ended.startedAt);
    finishedAt = Math.max(finishedAt ?? 0, time(ended.finishedAt) ?? 0) || undefined;
    if (phase === 'Failed' && integer(ended.exitCode)) {
      failure ??= `${text(ended.reason) ?? 'Error'}, exit code ${integer(ended.exitCode)}`;
    }
  }
  // `SchedulingGated` is the API server's word, and lingers after the last gate goes.
  const refusal =
    scheduled?.status === 'False' && scheduled.reason !== 'SchedulingGated' ? scheduled : undefined;
  return {
    type: 'Pod',
    phase,
    gates: names(spec.schedulingGates),
    node: word(spec.nodeName),
    scheduler: word(spec.schedulerName) ?? 'default-scheduler',
    scheduledAt: time(scheduled?.lastTransitionTime),
    unschedulable: refusal && (word(refusal.message) ?? word(refusal.reason) ?? 'No node fits'),
    waiting,
    readyChanged: time(conditions.find(({ type }) => type === 'Ready')?.lastTransitionTime),
    runningSince,
    finishedAt,
    failure,
    finalizers: words(list(metadata.finalizers)),
    containers: names([...list(spec.containers), ...list(spec.initContainers)]),
    requests: podRequests(spec),
    workloadName: word(annotations[WORKLOAD_ANNOTATION]),
    group: annotationOrLabel(metadata, POD_GROUP_NAME),
    groupSize: integer(Number(text(annotations[POD_GROUP_TOTAL]))),
    fastAdmission: annotations[POD_GROUP_FAST_ADMISSION] === 'true',
    ...submitted(metadata, 'Pod'),
  };
}

export const hasEnded = (pod: Pod) => pod.phase === 'Succeeded' || pod.phase === 'Failed';

export const isLive = (pod: Pod) => !hasEnded(pod) && pod.deleting === undefined;

export const isRunning = (pod: Pod) => pod.phase === 'Running' && pod.deleting === undefined && !pod.waiting;
