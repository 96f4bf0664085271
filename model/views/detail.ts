import { isUnderstood, kindTakesLabel } from '../activeness/label';
import { hasGivenUp } from '../activeness/steps';
import { MAX_PODS_SHOWN, type Evidence, type JobDetail, type PodView } from '../api/detail';
import type { Status } from '../api/stream';
import { gateInfo, type GateDescription } from '../gate-catalog';
import { liveWorkload, rootJob } from '../join/subject';
import { hasEnded, isRunning } from '../objects/pod';
import type { Pod } from '../objects/types';
import { standing } from '../objects/workload';
import type { RowRef } from '../row';
import { isSuspended, isTemplateGate, isUnderKueue, submissions } from '../verdict/facts';
import type { Judged } from '../verdict/judge';
import { REASONS } from '../verdict/reasons';
import { iso, isoOrNull } from '../wording';
import { gateHolds } from './gates';
import { queueChoices } from './queue-choices';
import { quotaNeeds } from './quota-needs';
import { timelineOf, type PhaseChange } from './timeline';
import type { VisibleSettings } from './visible-settings';
import { workloadView, writeView } from './workload-view';

export interface DetailContext {
  settings: VisibleSettings;
  gates: readonly GateDescription[];
  controller: Status['controller'];
  observed: readonly PhaseChange[];
  /** The row that an object belongs to, if the user may see it. */
  rowOf(uid: string): RowRef | undefined;
}

function podView(pod: Pod): PodView {
  const waiting = pod.waiting && [pod.waiting.reason, pod.waiting.message].filter(Boolean).join(': ');
  return {
    name: pod.name,
    uid: pod.uid,
    phase: pod.phase,
    node: pod.node ?? null,
    gates: pod.gates,
    problem: pod.failure ?? waiting ?? pod.unschedulable ?? null,
    terminating: pod.deleting !== undefined,
    containers: pod.containers,
    created: iso(pod.created),
  };
}

const trouble = (pod: Pod) => (pod.phase === 'Succeeded' ? 0 : isRunning(pod) ? 1 : hasEnded(pod) ? 2 : 3);

function labelProblem(
  { row, subject }: Judged,
  label: string | undefined,
  controller: Status['controller'],
): string | null {
  if (label !== undefined && !isUnderstood(label))
    return `The value "${label}" is not understood, so it holds nothing. Use "false".`;
  const workload = liveWorkload(subject);
  const unenforced = row.notes.includes('active-label-unenforced');
  if (unenforced) {
    if (!kindTakesLabel(row.kind))
      return `The label does not apply to a ${row.kind}, which deactivation would delete.`;
    if (!isUnderKueue(subject)) return 'The label applies only to jobs in a Kueue queue.';
    if (workload?.labelPredatesController)
      return 'It ran with this label before the controller was installed. Hold it to confirm.';
    if (workload && hasGivenUp(workload))
      return 'Something keeps reactivating it, so Gatehouse has stopped holding it.';
  }
  const needsController = unenforced || row.reason === 'resume-overdue' || row.reason === 'held-by-label';
  return needsController && controller === 'none'
    ? 'Labels are not being enforced: no Gatehouse controller holds the Lease.'
    : null;
}

function preemptedBy(
  { row, subject }: Judged,
  context: DetailContext,
): Evidence['activeness']['preemptedBy'] {
  const workload = liveWorkload(subject);
  const condition = standing(workload, 'Preempted') ?? standing(workload, 'Evicted');
  if (!condition || !row.notes.includes('preempted')) return null;
  const preemptor = /\(UID: ([\w-]+)/.exec(condition.message)?.[1];
  return {
    job: (preemptor && context.rowOf(preemptor)) || null,
    reason: condition.reason,
    at: isoOrNull(condition.at),
  };
}

function likelyCause({ cause, subject }: Judged): string | null {
  if (cause !== 'workload-missing') return null;
  return subject.priorityClassMissing
    ? `The WorkloadPriorityClass ${(subject.root ?? subject.pods[0])?.priorityClass} does not exist. Create it, or set another priority.`
    : 'Kueue is probably not running, or does not manage this kind or namespace.';
}

export function detailOf(judged: Judged, context: DetailContext): JobDetail {
  const { row, subject } = judged;
  const { root } = subject;
  const job = rootJob(subject);
  const label = submissions(subject)[0]?.activeLabel;
  const evidence: Evidence = {
    nextStep: row.reason && REASONS[row.reason].nextStep,
    likelyCause: likelyCause(judged),
    ownership: {
      statusWriters: root && root.type !== 'Pod' ? root.statusWrites.map(writeView) : [],
      ignoredLabel: job?.ignoredManagedByLabel ?? null,
      parent: root?.controller ? { kind: root.controller.kind, name: root.controller.name } : null,
    },
    activeness: {
      label: label ?? null,
      labelProblem: labelProblem(judged, label, context.controller),
      suspended: root?.type === 'Pod' ? null : (isSuspended(subject) ?? null),
      suspendSetBy: job?.suspendWrite ? writeView(job.suspendWrite) : null,
      preemptedBy: preemptedBy(judged, context),
    },
    workloads: subject.workloads.map(workloadView),
    gates: gateHolds(subject).map(({ name, type, pods }) => ({
      ...gateInfo(name, type, context.gates),
      pods: pods.length,
      inTemplate: type === 'scheduling' && isTemplateGate(subject, name),
    })),
    pods: subject.pods
      .toSorted((a, b) => trouble(b) - trouble(a))
      .slice(0, MAX_PODS_SHOWN)
      .map(podView),
    podTotal: subject.pods.length,
    needs: quotaNeeds(judged),
    timeline: timelineOf(judged, context.observed),
    queueChoices: isUnderKueue(subject) ? queueChoices(judged, context.settings) : [],
    priorityChoices: context.settings
      .all('WorkloadPriorityClass')
      .map(({ name, value }) => ({ name, value }))
      .sort((a, b) => b.value - a.value),
  };
  return { ...row, evidence };
}
