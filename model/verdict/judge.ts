import { liveWorkload, rootJob, type Subject } from '../join/subject';
import { BUILT_IN_CONTROLLER, BUILT_IN_STATUS_WRITER } from '../names';
import { NO_ITEMS, words } from '../objects/fields';
import { isLive } from '../objects/pod';
import { totalRequests } from '../objects/requests';
import type { Job } from '../objects/types';
import { holdsQuota, isAdmitted, isUnfinished, standing } from '../objects/workload';
import { JOBS, kindId } from '../resources';
import type { Activeness, PodCounts, Row } from '../row';
import { iso, sortedUnique } from '../wording';
import {
  admissionGatesOf,
  clusterQueueOf,
  isExternal,
  isSuspended,
  isUnderKueue,
  labelSaysFalse,
  queueOf,
  schedulingGatesOf,
} from './facts';
import type { Note } from './notes';
import { runningCount } from './pod-rules';
import { REASONS } from './reasons';
import { isFinished } from './states';
import { verdictOn, type Clock, type Verdict } from './verdict';

/** A row with what it was made from. */
export interface Judged extends Pick<Verdict, 'cause' | 'since' | 'deadline'> {
  subject: Subject;
  row: Row;
}

function notesOn(subject: Subject, finished: boolean): readonly Note[] {
  const notes: Note[] = [];
  const job = rootJob(subject);
  const workload = liveWorkload(subject);
  if (job?.ignoredManagedByLabel !== undefined) notes.push('managed-by-label-ignored');
  if (job && isExternal(job) && job.statusWrites.some(({ manager }) => manager === BUILT_IN_STATUS_WRITER)) {
    notes.push('two-controllers');
  }
  if (!finished) {
    const workloadsKnown = subject.workloadsSeen || !isUnderKueue(subject);
    if (
      labelSaysFalse(subject) &&
      workloadsKnown &&
      subject.workloads.filter(isUnfinished).every(({ active }) => active)
    ) {
      notes.push('active-label-unenforced');
    }
    const evicted = standing(workload, 'Evicted');
    if (evicted && (evicted.reason === 'Preempted' || standing(workload, 'Preempted')))
      notes.push('preempted');
  }
  return notes.length > 0 ? notes : NO_ITEMS;
}

function activenessOf(subject: Subject): Activeness {
  const workload = liveWorkload(subject);
  if (!workload) {
    if (subject.workloads.length > 0) return 'finished';
    return isUnderKueue(subject) ? 'unknown' : isSuspended(subject) ? 'suspended' : 'unqueued';
  }
  if (!workload.active) return 'inactive';
  return isAdmitted(workload) ? 'admitted' : holdsQuota(workload) ? 'reserved' : 'pending';
}

const size = (job: Job) => Math.max(Math.min(job.parallelism, job.completions ?? Infinity), 0);

function podCounts(subject: Subject): PodCounts {
  const { pods, jobs, workloads } = subject;
  const ofJobs = (pick: (job: Job) => number) => jobs.reduce((sum, job) => sum + pick(job), 0);
  const running = runningCount(subject);
  let gated = 0;
  let live = 0;
  let succeeded = 0;
  let failed = 0;
  for (const pod of pods) {
    if (pod.phase === 'Failed') failed++;
    if (pod.phase === 'Succeeded') succeeded++;
    if (!isLive(pod)) continue;
    live++;
    if (pod.gates.length > 0) gated++;
  }
  return {
    wanted: rootJob(subject)
      ? ofJobs(size)
      : (workloads[0]?.podCount ?? pods[0]?.groupSize ?? (ofJobs(size) || pods.length)),
    running,
    gated,
    pending: Math.max((pods.length > 0 ? live : ofJobs((job) => job.active)) - running - gated, 0),
    succeeded: Math.max(
      succeeded,
      ofJobs((job) => job.succeeded),
    ),
    failed: Math.max(
      failed,
      ofJobs((job) => job.failed),
    ),
  };
}

const requestsOf = ({ workloads, jobs, pods }: Subject) =>
  workloads[0]?.requests ??
  totalRequests(
    jobs.length > 0 ? jobs.map((job) => [job.podRequests, size(job)]) : pods.map((pod) => [pod.requests, 1]),
  );

function ownerOf(subject: Subject): string | null {
  const { root } = subject;
  if (!root || root.type === 'Pod') return null;
  return root.managedBy ?? (kindId(subject) === JOBS.kind ? BUILT_IN_CONTROLLER : null);
}

export function judge(subject: Subject, clock: Clock): Judged {
  const { state, reason, summary, holder, since, cause, deadline } = verdictOn(subject, clock);
  const [workload] = subject.workloads;
  const row: Row = {
    namespace: subject.namespace,
    kind: subject.kind,
    name: subject.name,
    uid: subject.uid,
    state,
    reason,
    summary,
    since: iso(since),
    holder,
    owner: ownerOf(subject),
    gates: words(sortedUnique([...admissionGatesOf(subject), ...schedulingGatesOf(subject)])),
    notes: notesOn(subject, isFinished(state)),
    queue: queueOf(subject) ?? null,
    clusterQueue: clusterQueueOf(subject) ?? null,
    priority: workload?.priority ?? null,
    priorityClass: workload?.priorityClass ?? subject.root?.priorityClass ?? null,
    activeness: activenessOf(subject),
    pods: podCounts(subject),
    requests: requestsOf(subject),
    created: iso(subject.created),
    idle: workload !== undefined && isAdmitted(workload) && state !== 'running' && !isFinished(state),
    worker: workload?.worker ?? null,
    remedy: (reason && REASONS[reason].actions[0]) ?? null,
  };
  return { subject, row, cause, since, deadline };
}
