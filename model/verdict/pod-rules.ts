/** The third door, and what lies behind it. Pods come oldest first, so the first match has waited longest. */
import { isPodGroup, liveWorkload, type Subject } from '../join/subject';
import { isLive, isRunning } from '../objects/pod';
import { conditionOf, standing } from '../objects/workload';
import { because, count } from '../wording';
import { isExternal, isKueueGate, podsDue, schedulingGatesOf } from './facts';
import { latest, type Rule } from './finding';

/** Three times the Job controller's longest delay: past it, no retry is coming. */
const RETRY_OVERDUE_MS = 30 * 60_000;

function share(some: number, subject: Subject): string {
  const live = subject.pods.filter(isLive).length;
  return some < live ? `${some} of ${count(live, 'Pod')}` : count(some, 'Pod');
}

/** Pods that run, going by the Jobs' own counts where their Pods cannot be seen. */
export function runningCount({ pods, jobs }: Subject): number {
  if (pods.length > 0) return pods.filter(isRunning).length;
  return jobs.reduce(
    (sum, job) => sum + (job.outcome ? 0 : Math.min(job.ready ?? job.active, job.active)),
    0,
  );
}

/** Nothing is known of its Pods but what its Workload says. */
function judgedByWorkload(subject: Subject): boolean {
  // A group's Pods name it, so none can be hiding behind an owner that we cannot read.
  const noneExist = isPodGroup(subject) && subject.podsSeen && !subject.workloads[0]?.worker;
  return subject.pods.length === 0 && subject.jobs.length === 0 && !noneExist;
}

export function runs(subject: Subject): boolean {
  if (!judgedByWorkload(subject)) return runningCount(subject) > 0;
  const workload = liveWorkload(subject);
  return workload !== undefined && (conditionOf(workload, 'PodsReady')?.isTrue ?? true);
}

export const creationFailing: Rule = (subject) => {
  if (subject.createFailures.length === 0) return undefined;
  for (const job of subject.jobs) {
    const pods = subject.pods.filter(({ controller }) => controller?.uid === job.uid);
    const lacking = podsDue(job) - (pods.length > 0 ? pods.filter(isLive).length : job.active);
    const lastProgress = latest([job.started, ...pods.map(({ created }) => created)]);
    const failures = subject.createFailures.filter(
      ({ about, at }) => about === job.uid && at >= lastProgress,
    );
    const newest = failures.toSorted((a, b) => b.at - a.at)[0];
    if (!newest || lacking <= 0 || job.outcome || job.suspended) continue;
    return {
      reason: 'pod-creation-failing',
      summary: because(
        `${count(lacking, 'Pod')} cannot be created`,
        newest.message.replace(/^Error creating: (pods "[^"]*" is forbidden: )?/, ''),
      ),
      since: Math.max(
        lastProgress,
        failures.reduce((first, { firstAt }) => Math.min(first, firstAt), Infinity),
      ),
    };
  }
  return undefined;
};

export const schedulingGated: Rule = (subject) => {
  const gated = subject.pods.filter((pod) => isLive(pod) && !pod.gates.every(isKueueGate));
  if (!gated[0]) return undefined;
  const holder = schedulingGatesOf(subject).join(', ');
  return {
    reason: 'scheduling-gated',
    holder,
    summary: `${share(gated.length, subject)} held behind ${holder}.`,
    since: gated[0].created,
  };
};

export const containerWaiting: Rule = (subject) => {
  const faulty = subject.pods.filter((pod) => isLive(pod) && pod.waiting);
  const [pod] = faulty;
  if (!pod?.waiting) return undefined;
  const { container, reason, message, loopedMs } = pod.waiting;
  return {
    reason: 'container-waiting',
    summary: because(`Container ${container} is in ${reason} on ${share(faulty.length, subject)}`, message),
    // Each restart touches `Ready`, and must not begin the grace period anew.
    since: latest([pod.created, pod.readyChanged && pod.readyChanged - loopedMs]),
    undated: loopedMs === 0,
  };
};

const unbound = ({ pods }: Subject) =>
  pods.filter((pod) => isLive(pod) && pod.phase === 'Pending' && pod.gates.length === 0 && !pod.node);

export const schedulerSilent: Rule = (subject) => {
  const unheard = unbound(subject).filter((pod) => !pod.unschedulable);
  const [pod] = unheard;
  if (!pod) return undefined;
  return {
    reason: 'scheduler-silent',
    holder: pod.scheduler,
    summary: `${pod.scheduler} has not looked at ${share(unheard.length, subject)}.`,
    meanwhile: `${share(unheard.length, subject)} waiting for ${pod.scheduler}.`,
    since: latest([pod.created, standing(liveWorkload(subject), 'Admitted')?.at]),
    // The removal of a gate leaves no timestamp.
    undated: true,
  };
};

export const unschedulable: Rule = (subject) => {
  const refused = unbound(subject);
  const [pod] = refused;
  if (!pod) return undefined;
  const message = pod.unschedulable?.replace(/\.? (no new claims to deallocate, )?preemption: .*$/s, '');
  return {
    reason: 'unschedulable',
    summary: because(`No node fits ${share(refused.length, subject)}`, message),
    since: pod.scheduledAt ?? pod.created,
  };
};

export const terminating: Rule = (subject, now) => {
  const [pod] = subject.pods
    .filter(({ deleting }) => deleting !== undefined)
    .sort((a, b) => (a.deleting ?? 0) - (b.deleting ?? 0));
  if (pod?.deleting === undefined || runs(subject)) return undefined;
  const meanwhile = `Pod ${pod.name} is shutting down.`;
  if (pod.deleting > now)
    return { reason: 'stopping', summary: meanwhile, since: pod.created, undated: true, until: pod.deleting };
  const holder = pod.finalizers.join(', ') || undefined;
  const summary = `Pod ${pod.name} is past its deletion time${holder ? `, kept by ${holder}` : ''}.`;
  return { reason: 'pod-terminating', holder, summary, meanwhile, since: pod.deleting };
};

export const retryBackoff: Rule = (subject, now) => {
  const { pods } = subject;
  const jobs = subject.jobs.filter(({ outcome }) => !outcome);
  const failedPods = pods.filter(({ phase }) => phase === 'Failed');
  const failures = Math.max(
    failedPods.length,
    jobs.reduce((sum, { failed }) => sum + failed, 0),
  );
  const between = pods.length > 0 ? !pods.some(isLive) : jobs.every(({ active }) => active === 0);
  if (jobs.length === 0 || failures === 0 || !between) return undefined;
  const since =
    latest(failedPods.map(({ finishedAt }) => finishedAt)) ||
    latest([subject.created, ...jobs.map(({ statusWrites }) => statusWrites[0]?.at)]);
  const succeededSince = pods.some(
    ({ phase, finishedAt = 0 }) => phase === 'Succeeded' && finishedAt > since,
  );
  if (now >= since + RETRY_OVERDUE_MS || (succeededSince && jobs.length === 1)) return undefined;
  const summary = because(
    `${count(failures, 'Pod')} failed, and the next try has not begun`,
    failedPods.at(-1)?.failure,
  );
  return { reason: 'retry-backoff', summary, since, until: since + RETRY_OVERDUE_MS };
};

/** The Job counts Pods of its own that we were not shown, so their silence proves nothing. */
export const podsOutOfSight = ({ pods, jobs }: Subject) =>
  pods.length === 0 && jobs.some((job) => job.active > 0 && !isExternal(job));

export const starting: Rule = (subject) => {
  if (runs(subject)) return undefined;
  const workload = liveWorkload(subject);
  const live = subject.pods.filter(isLive).length;
  let summary = live > 0 ? `${count(live, 'Pod')} starting.` : 'No Pod runs yet.';
  if (podsOutOfSight(subject)) summary = 'Its Pods cannot be seen; the Job counts none as ready.';
  return {
    reason: 'starting',
    summary,
    since: latest([
      subject.created,
      standing(workload, 'Admitted')?.at,
      judgedByWorkload(subject) ? conditionOf(workload, 'PodsReady')?.at : undefined,
      ...subject.jobs.flatMap((job) => [
        job.started,
        job.suspendChanged,
        subject.pods.length > 0 ? undefined : job.statusWrites[0]?.at,
      ]),
      latest(subject.pods.flatMap((pod) => [pod.created, pod.scheduledAt, pod.finishedAt])),
    ]),
    undated: true,
  };
};
