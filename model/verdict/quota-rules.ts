/** Why an active Workload has no quota. */
import { found, liveWorkload, type Subject } from '../join/subject';
import type { ClusterQueue, Condition, Workload } from '../objects/types';
import { conditionOf, holdsQuota, requeueBlock, standing } from '../objects/workload';
import { ResourceSum, humanQuantity, parseQuantity } from '../quantity';
import { because, count, iso } from '../wording';
import { clusterQueueOf } from './facts';
import { KUEUE, dated, latest, type Finding, type Rule } from './finding';
import { readPendingMessage, type Cause } from './pending-message';
import { preemptionSentence } from './preemption';
import type { Reason } from './reasons';
import { topologyObstacle } from './topology-obstacle';

type Answer = Pick<Finding, 'reason' | 'summary' | 'holder'>;

const QUEUE_MESSAGE =
  /^(LocalQueue|ClusterQueue) (\S*) (doesn't exist|not found|is terminating or missing|is inactive|is stopped)$/;
const WRONG_NAMESPACE = /namespace doesn't match ClusterQueue selector/;
const INVALID_RESOURCES = /^resources (validation failed|didn't satisfy LimitRange)/i;
/** These outlive the hold that they speak of. */
const PAST_HOLD = /^(The workload is deactivated|Admission is gated by)/;

/** Kueue's own classification, where its granular reasons are switched on. */
const GRANULAR_REASONS = new Map<string, Reason>([
  ['ExceedsMaxQuota', 'never-fits'],
  ['NoMatchingFlavor', 'no-matching-flavor'],
  ['Misconfigured', 'inadmissible'],
]);

const missing = (kind: string, name = ''): Answer => ({
  reason: 'queue-missing',
  holder: name || undefined,
  summary: name ? `${kind} ${name} does not exist.` : 'Its Workload names no queue.',
});

const stopped = (kind: string, name: string, policy?: string): Answer => ({
  reason: 'queue-stopped',
  holder: name,
  summary: `${kind} ${name} is stopped${policy ? ` (${policy})` : ''}.`,
});

const inactive = (name: string, message?: string): Answer => ({
  reason: 'queue-inactive',
  holder: name,
  summary: because(`ClusterQueue ${name} is inactive`, message?.replace("Can't admit new workloads: ", '')),
});

/** The queues themselves are believed first: Kueue's message dates from its last attempt. */
function queueProblem(
  { localQueue, clusterQueue }: Subject,
  workload: Workload,
  message: string,
): Answer | undefined {
  if (localQueue === 'missing' || !workload.queue) return missing('LocalQueue', workload.queue);
  if (clusterQueue === 'missing') return missing('ClusterQueue', localQueue?.clusterQueue);
  if (localQueue?.stopPolicy) return stopped('LocalQueue', localQueue.name, localQueue.stopPolicy);
  if (clusterQueue) {
    const { name, stopPolicy, activeCondition } = clusterQueue;
    if (stopPolicy) return stopped('ClusterQueue', name, stopPolicy);
    const broken = activeCondition && !activeCondition.isTrue && activeCondition.reason !== 'Stopped';
    return broken ? inactive(name, activeCondition.message) : undefined;
  }
  if (localQueue?.activeCondition?.isTrue) return undefined;
  const [, kind = '', name = '', problem] = QUEUE_MESSAGE.exec(message) ?? [];
  if (problem && (kind === 'ClusterQueue' || !localQueue)) {
    if (problem === 'is inactive' && kind === 'ClusterQueue') return inactive(name);
    return problem === 'is inactive' || problem === 'is stopped' ? stopped(kind, name) : missing(kind, name);
  }
  if (localQueue?.activeCondition?.reason === 'ClusterQueueDoesNotExist')
    return missing('ClusterQueue', localQueue.clusterQueue);
  return localQueue?.activeCondition?.reason === 'ClusterQueueIsInactive'
    ? inactive(localQueue.clusterQueue)
    : undefined;
}

/** What all pod sets up to this one ask together. */
export const totalAsked = ({ amount, earlier }: Cause) =>
  new ResourceSum().add({ asked: amount }).add({ asked: earlier }).toResources().asked ?? '0';

function describe(cause: Cause): string {
  const { type, resource = '', flavor, amount, largest = '', fewestPods } = cause;
  const fewest =
    fewestPods === undefined ? '' : ` for the ${count(fewestPods, 'Pod')} that it needs at least`;
  if (type === 'not-offered') return `asks for ${resource}, which is not offered`;
  if (type === 'too-large') {
    return `asks for ${humanQuantity(resource, totalAsked(cause))} ${resource}${fewest}, above the ${humanQuantity(resource, largest)} possible in flavor ${flavor}`;
  }
  if (type === 'short')
    return `needs ${amount ? `${humanQuantity(resource, amount)} ` : ''}more ${resource} in flavor ${flavor}${fewest}`;
  return cause.text.replace(' <nil>}', '}');
}

/** Whether the queue, as it is now, can have given this cause. */
function canComeFrom({ quotas }: ClusterQueue, cause: Cause): boolean {
  const { type, flavor, resource } = cause;
  if (type === 'not-offered') return !quotas.some((quota) => quota.resource === resource);
  const asked = parseQuantity(totalAsked(cause)) ?? 0n;
  return quotas.some(
    (quota) =>
      quota.flavor === (flavor ?? quota.flavor) &&
      quota.resource === (resource ?? quota.resource) &&
      (type !== 'too-large' || (parseQuantity(quota.nominal) ?? 0n) < asked),
  );
}

/** A Workload that moves keeps its old queue's message until the new one tries it, which a blocked head delays. */
function isFromAnotherQueue(subject: Subject, pending: Condition, causes: readonly Cause[]): boolean {
  const queue = found(subject.clusterQueue);
  const edited = (pending.observedGeneration ?? Infinity) < (liveWorkload(subject)?.generation ?? 0);
  if (!queue || !edited) return false;
  const { namespaces } = queue;
  return WRONG_NAMESPACE.test(pending.message)
    ? namespaces === 'all' || (namespaces !== 'some' && namespaces.includes(subject.namespace))
    : causes.some((cause) => !canComeFrom(queue, cause));
}

export const pendingReading = (subject: Subject) =>
  readPendingMessage(
    conditionOf(liveWorkload(subject), 'QuotaReserved')?.message ?? '',
    found(subject.clusterQueue)?.quotas,
    liveWorkload(subject)?.podSets,
  );

/** Whether the queue's own quota now covers what Kueue called too large. */
function isOutgrown({ clusterQueue }: Subject, cause: Cause): boolean {
  const asked = parseQuantity(totalAsked(cause)) ?? 0n;
  return (found(clusterQueue)?.quotas ?? []).some(
    ({ flavor, resource, nominal }) =>
      resource === cause.resource &&
      flavor === (cause.flavor ?? flavor) &&
      (parseQuantity(nominal) ?? 0n) >= asked,
  );
}

function fromMessage(subject: Subject, pending: Condition | undefined): Answer {
  const holder = clusterQueueOf(subject);
  const queue = holder ?? 'its queue';
  const answer = (reason: Reason, summary: string) => ({ reason, holder, summary });
  const { outlook, causes, makingRoom } = pendingReading(subject);
  if (!pending || pending.reason === 'PendingEvaluation' || isFromAnotherQueue(subject, pending, causes)) {
    return answer('behind-queue-head', `Kueue has not tried it yet; it waits its turn in ${queue}.`);
  }
  if (outlook === 'never-fits' && causes.some((cause) => isOutgrown(subject, cause)))
    return answer('waiting-for-quota', `The quota of ${queue} was raised, and Kueue has not tried it since.`);
  const obstacle = makingRoom ? undefined : topologyObstacle(subject, causes);
  if (obstacle) {
    const reason = outlook === 'waiting' ? 'topology-never-fits' : outlook;
    return answer(reason, `It can never be placed in the topology of ${queue}: ${obstacle}.`);
  }
  const detail = [...new Set(causes.map(describe))].join('; ');
  if (detail) {
    const ending = {
      'never-fits': 'so it can never fit in',
      'no-matching-flavor': 'so it suits no flavor of',
      waiting: makingRoom ? 'and waits for a preemption in' : 'and waits in',
    };
    const summary = `${detail.charAt(0).toUpperCase()}${detail.slice(1)}, ${ending[outlook]} ${queue}.`;
    return answer(outlook === 'waiting' ? 'waiting-for-quota' : outlook, summary);
  }
  if (QUEUE_MESSAGE.test(pending.message)) {
    return answer('waiting-for-quota', `Its queue works again, and Kueue has not tried it since.`);
  }
  if (PAST_HOLD.test(pending.message)) {
    return answer('waiting-for-quota', `It is back in ${queue}, and Kueue has not tried it since.`);
  }
  const permanent =
    WRONG_NAMESPACE.test(pending.message) || INVALID_RESOURCES.test(pending.message)
      ? 'inadmissible'
      : GRANULAR_REASONS.get(pending.reason);
  return permanent
    ? answer(permanent, because(`Cannot be admitted to ${queue}`, pending.message))
    : answer(
        'waiting-for-quota',
        because(
          `Waits in ${queue}`,
          pending.message.startsWith('Preempted to') ? undefined : pending.message,
        ),
      );
}

export function backoffFinding(
  workload: Workload,
  retry: Workload['requeue'],
  now: number,
): Finding | undefined {
  if (retry?.at === undefined || retry.at <= now) return undefined;
  const evicted = standing(workload, 'Evicted');
  // An eviction resets every check to Pending, and leaves the earlier state in its message.
  const check = workload.checks.find(
    ({ state, message }) => state === 'Retry' || message.endsWith('Previously: Retry'),
  );
  const due = `Retry ${retry.count || 1} is due at ${iso(retry.at)}`;
  return {
    reason: 'requeue-backoff',
    holder: check?.name,
    summary: check
      ? because(
          `${due}, as the check ${check.name} asked`,
          check.state === 'Retry' ? check.message : evicted?.message,
        )
      : because(`${due}, after an eviction`, evicted?.message),
    until: retry.at,
    ...dated(evicted?.at, workload.created),
  };
}

/** Kueue does not queue a Workload while a check stands at Retry, and should have reset it by now. */
function retryFinding(workload: Workload): Finding | undefined {
  const check = workload.checks.find(({ state }) => state === 'Retry');
  if (!check) return undefined;
  const since = check.at ?? workload.created;
  return {
    reason: 'admission-check-overdue',
    holder: check.name,
    summary: because(
      `The check ${check.name} stays in Retry after its delay, so it is not tried again`,
      check.message,
    ),
    meanwhile: because(`The check ${check.name} asks for another try`, check.message),
    since,
    expectedUntil: latest([
      since + check.retryAfterMs,
      workload.requeue?.at,
      standing(workload, 'Evicted')?.at,
      conditionOf(workload, 'Requeued')?.at,
    ]),
  };
}

/** Kueue keeps the eviction's message for as long as it has not tried the Workload again. */
function requeueOverdue(workload: Workload, pending: Condition | undefined): Finding | undefined {
  const requeued = conditionOf(workload, 'Requeued');
  if (!requeued || requeued.isTrue || !['PodsReadyTimeout', 'AdmissionCheck'].includes(requeued.reason))
    return undefined;
  if (pending?.message !== standing(workload, 'Evicted')?.message) return undefined;
  return {
    reason: 'requeue-overdue',
    holder: KUEUE,
    summary: `Its backoff is over, but Kueue has not queued it again (Requeued=False, ${requeued.reason}).`,
    meanwhile: 'Its backoff is over, and Kueue is about to queue it again.',
    ...dated(workload.requeue?.at, requeued.at ?? workload.created),
  };
}

/** Kueue has taken it out of scheduling, whatever the quota. */
function setAside(subject: Subject, workload: Workload, pending: Condition | undefined): Answer | undefined {
  const requeued = conditionOf(workload, 'Requeued');
  if (pending?.reason === 'OnHold')
    return {
      reason: 'workload-on-hold',
      holder: KUEUE,
      summary: because('Kueue has put it on hold', pending.message),
    };
  if (requeued?.reason !== 'Inadmissible' || requeued.isTrue) return undefined;
  const said = pending?.reason === 'Inadmissible' || pending?.reason === 'Misconfigured' ? pending : requeued;
  return {
    reason: 'inadmissible',
    holder: clusterQueueOf(subject) ?? KUEUE,
    summary: because('Kueue has set it aside', said.message),
  };
}

export const withoutQuota: Rule = (subject, now) => {
  const workload = liveWorkload(subject);
  if (!workload || holdsQuota(workload)) return undefined;
  const block = requeueBlock(workload);
  if (block) {
    return {
      reason: 'requeue-blocked',
      holder: KUEUE,
      summary: `Its Workload is active again, but Kueue keeps it out of the queue (Requeued=False, ${block.reason}).`,
      ...dated(block.at, workload.created),
    };
  }
  const backoff = backoffFinding(workload, workload.requeue, now) ?? retryFinding(workload);
  if (backoff) return backoff;
  const pending = conditionOf(workload, 'QuotaReserved');
  const problem = queueProblem(subject, workload, pending?.message ?? '');
  const overdue = problem ? undefined : requeueOverdue(workload, pending);
  if (overdue) return overdue;
  const { reason, summary, holder } =
    problem ?? setAside(subject, workload, pending) ?? fromMessage(subject, pending);
  const preempted = preemptionSentence(subject);
  return {
    reason,
    summary: preempted ? `${summary} ${preempted}` : summary,
    holder,
    since: pending?.at ?? workload.created,
  };
};
