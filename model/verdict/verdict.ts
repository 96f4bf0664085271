import { liveWorkload, type Subject } from '../join/subject';
import { isRunning } from '../objects/pod';
import { isAdmitted, isUnfinished, standing } from '../objects/workload';
import { because, count } from '../wording';
import * as activeness from './activeness-rules';
import { latest, type Finding, type Rule } from './finding';
import { outcomeOf } from './outcome';
import * as ownership from './ownership-rules';
import * as pods from './pod-rules';
import { withoutQuota } from './quota-rules';
import { REASONS, type Reason } from './reasons';
import type { State } from './states';

/** The first match wins, so each rule may assume that those before it found nothing. */
const RULES: readonly Rule[] = [
  activeness.orphaned,
  ownership.unreleasedCopy,
  activeness.stopOverdue,
  activeness.workloadFinished,
  activeness.inactive,
  activeness.admissionGated,
  activeness.groupIncomplete,
  activeness.withoutWorkload,
  activeness.scaledToZero,
  withoutQuota,
  activeness.checkPending,
  activeness.startOverdue,
  activeness.ungateOverdue,
  ownership.suspended,
  ownership.ownerSilent,
  pods.creationFailing,
  pods.schedulingGated,
  pods.containerWaiting,
  pods.schedulerSilent,
  pods.unschedulable,
  pods.terminating,
  pods.retryBackoff,
  pods.starting,
];

export const DEFAULT_GRACE_MS = 120_000;
const STALLED_MS = 15 * 60_000;

export interface Clock {
  now: number;
  graceMs: number;
  /** When a cause without a timestamp was seen to begin, if anyone was watching. */
  onset?: (cause: Reason) => number | undefined;
}

export interface Verdict {
  state: State;
  reason: Reason | null;
  summary: string;
  holder: string | null;
  since: number;
  /** The rule's own reason, which `reason` hides during the grace period. */
  cause: Reason | null;
  /** When to judge again, with no event. */
  deadline: number | undefined;
}

function fromFinding(finding: Finding, subject: Subject, { now, graceMs, onset }: Clock): Verdict {
  const cause = finding.reason;
  const since = finding.undated ? Math.max(finding.since, onset?.(cause) ?? 0) : finding.since;
  const as = (
    reason: Reason,
    summary: string,
    holder: string | undefined,
    deadline: number | undefined,
  ): Verdict => ({
    state: REASONS[reason].state,
    reason,
    summary,
    holder: holder ?? null,
    since,
    cause,
    deadline,
  });
  const { duringGrace } = REASONS[cause];
  if (duringGrace && now < since + graceMs)
    return as(duringGrace, finding.meanwhile ?? finding.summary, undefined, since + graceMs);
  if (cause !== 'starting' || pods.podsOutOfSight(subject))
    return as(cause, finding.summary, finding.holder, finding.until);
  return now < since + STALLED_MS
    ? as(cause, finding.summary, undefined, since + STALLED_MS)
    : as('start-stalled', `No Pod has run for over 15 minutes, and nothing says why.`, undefined, undefined);
}

const settled = (state: State, summary: string, since: number): Verdict => ({
  state,
  reason: null,
  summary,
  holder: null,
  since,
  cause: null,
  deadline: undefined,
});

function running(subject: Subject): Verdict {
  const workload = liveWorkload(subject);
  const podCount = pods.runningCount(subject);
  const where = workload?.worker ? ` on cluster ${workload.worker}` : '';
  const growing = subject.workloads.some((slice) => isUnfinished(slice) && !isAdmitted(slice))
    ? '; more wait for quota'
    : '';
  const summary =
    podCount > 0
      ? `${count(podCount, 'Pod')} running${where}${growing}.`
      : `Admitted${where}; its Pods cannot be seen from here.`;
  const started = latest([subject.created, standing(workload, 'Admitted')?.at, subject.jobs[0]?.started]);
  return settled('running', summary, subject.pods.find(isRunning)?.runningSince ?? started);
}

export function verdictOn(subject: Subject, clock: Clock): Verdict {
  const outcome = outcomeOf(subject);
  if (outcome) {
    const since = outcome.at ?? subject.created;
    return outcome.succeeded
      ? settled('succeeded', 'Finished successfully.', since)
      : settled('failed', because('Failed', outcome.message), since);
  }
  for (const rule of RULES) {
    const finding = rule(subject, clock.now);
    if (finding) return fromFinding(finding, subject, clock);
  }
  return running(subject);
}
