/** What a framework's own status, Events and PodGroups say. */
import { eventsAbout, rootOwner, type Subject } from '../join/subject';
import { isLive, isRunning } from '../objects/pod';
import type { Job, Owner, Pod } from '../objects/types';
import { because, count, quoted } from '../wording';
import { CONFLICT } from './creation-rules';
import { admittedAt } from './facts';
import { dated, earliest, latest, type Rule } from './finding';
import { lastPodChange, missingPods, runningCount, runs } from './pod-facts';

const schedulerGroups = ({ owners }: Subject) =>
  owners.filter(({ framework, status }) => framework?.row === 'never' && status.obstacle);

export const gangSchedulerQueue = (subject: Subject) =>
  schedulerGroups(subject).map(({ status }) => quoted(status.obstacle?.message ?? ''))[0];

/** Why a gang scheduler does not start its group, in its own words. */
export function gangSchedulerSays(subject: Subject): string | undefined {
  const [group] = schedulerGroups(subject);
  if (!group?.status.obstacle) return undefined;
  const events = eventsAbout(subject, group).filter(({ reason }) => reason === 'Unschedulable');
  // Volcano gives the queue's refusal as a Normal Event, beside a Warning that only counts tasks.
  const said = [events.find(({ warning }) => !warning)?.message, group.status.remark ?? events[0]?.message];
  const words = [...new Set(said.filter(Boolean))].join('; ');
  return words ? because(group.status.obstacle.message, words) : undefined;
}

export const paused: Rule = (subject) => {
  const owner = rootOwner(subject);
  const obstacle = owner?.status.obstacle;
  if (!owner || obstacle?.type !== 'paused' || runs(subject)) return undefined;
  return { reason: 'paused', summary: quoted(obstacle.message), ...dated(obstacle.at, owner.created) };
};

export const childSuspended: Rule = (subject) => {
  const owner = rootOwner(subject);
  const unfinished = subject.jobs.filter(({ outcome }) => !outcome);
  const job = unfinished.find(({ suspended }) => suspended);
  if (!owner || !job || (owner.ordered && !unfinished.every(({ suspended }) => suspended))) return undefined;
  return {
    reason: 'child-suspended',
    holder: job.suspendWrite?.manager,
    summary: `Its Job ${job.name} is suspended, though the ${owner.kind} is not, so that Job's work does not start.`,
    meanwhile: `Its Job ${job.name} is about to be unsuspended.`,
    since: latest([job.created, job.suspendChanged, owner.suspendChanged, admittedAt(subject)]),
    undated: true,
  };
};

const childRuns = (child: Job | Pod | Owner) =>
  child.type === 'Pod'
    ? isRunning(child)
    : child.type === 'Job'
      ? child.active > 0
      : child.status.progress === 'running';

const isUnfinishedChild = (child: Job | Pod | Owner) =>
  child.type === 'Pod' ? isLive(child) : !(child.type === 'Job' ? child.outcome : child.status.outcome);

export const runningApart = ({ queuedApart }: Subject) => queuedApart.filter(childRuns).length;

export const waitsForChildren: Rule = (subject) => {
  const [child, ...others] = subject.queuedApart.filter(isUnfinishedChild);
  if (!child || runs(subject)) return undefined;
  const kind = child.type === 'Owner' ? child.kind : child.type;
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return {
    reason: 'framework-waiting',
    summary: `Waits for ${kind} ${child.name}${more}, which Kueue queues as a row of its own.`,
    since: child.created,
  };
};

export const frameworkWaiting: Rule = (subject) => {
  if (runs(subject) || subject.pods.some((pod) => isLive(pod) && pod.node)) return undefined;
  const [group] = schedulerGroups(subject);
  const holdsBack = group?.status.progress === 'no-pods' || subject.pods.some(isLive);
  const said = holdsBack ? gangSchedulerSays(subject) : undefined;
  if (group && said) return { reason: 'framework-waiting', summary: said, since: group.created };
  const owner = rootOwner(subject);
  const obstacle = owner?.status.obstacle;
  // A group on which its scheduler has written nothing is not known to be waited for.
  if (!owner || obstacle?.type !== 'waiting' || group) return undefined;
  const warning = eventsAbout(subject, owner).find((event) => event.warning);
  return {
    reason: 'framework-waiting',
    summary: because(obstacle.message.replace(/\.$/, ''), warning?.message),
    since: obstacle.at ?? owner.created,
  };
};

/** The operator's complaints since it last got anywhere. */
function complaints(subject: Subject, owner: Owner) {
  const lastProgress = latest([
    admittedAt(subject),
    owner.suspendChanged,
    ...subject.pods.map(({ created }) => created),
  ]);
  return [owner, ...subject.owners]
    .flatMap((each) => eventsAbout(subject, each))
    .filter(
      ({ warning, reason, message, at }) =>
        warning &&
        at >= lastProgress &&
        /Invalid|Validation|Creat|Submi|Error|Reconcil/.test(reason) &&
        !CONFLICT.test(message),
    );
}

export const operatorFailing: Rule = (subject) => {
  const owner = rootOwner(subject);
  if (!owner || runs(subject) || (subject.pods.some(isLive) && missingPods(subject) === 0)) return undefined;
  const { obstacle } = owner.status;
  const events = complaints(subject, owner);
  const message = obstacle?.type === 'error' ? obstacle.message : events[0]?.message;
  if (message === undefined) return undefined;
  return {
    reason: 'operator-failing',
    holder: owner.managedBy ?? owner.framework?.managedBy?.ownController,
    summary: because('Its operator cannot start it', message),
    since: latest([
      admittedAt(subject),
      events.length > 0 ? earliest(events.map(({ firstAt }) => firstAt)) : (obstacle?.at ?? owner.created),
    ]),
  };
};

export const gangIncomplete: Rule = (subject) => {
  const missing = missingPods(subject);
  const live = subject.pods.filter(isLive).length;
  if (missing === 0 || live === 0 || runs(subject)) return undefined;
  return {
    reason: 'gang-incomplete',
    summary: `${missing} of the ${count(live + missing, 'Pod')} that it needs ${missing > 1 ? 'do' : 'does'} not exist, so the ${runningCount(subject) || live} that it has cannot work.`,
    meanwhile: `It has ${live} of the ${count(live + missing, 'Pod')} that it needs.`,
    since: lastPodChange(subject),
    undated: true,
  };
};
