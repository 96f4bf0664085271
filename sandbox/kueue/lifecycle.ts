// What Kueue's Workload controller does, whatever owns the Workload.
import { ADMISSION_GATED_BY, JOB_UID_LABEL } from '@/model/names';
import { condition, conditionOf, isTrue, withConditions, withStatus } from '../conditions';
import { timestamp } from '../objects';
import type { Cluster, WaitForPodsReady, Workload } from './objects';
import { checksOf, isStopped, queueProblem, queuesOf } from './queues';
import { admitIfChecked, evict, finish, holdsQuota, isActive, secondsSince, unreserve } from './transitions';

export interface Context {
  cluster: Cluster;
  waitForPodsReady: WaitForPodsReady;
  now: number;
}

/** Returns the very same Workload if it has nothing to do. */
type Step = (workload: Workload, context: Context) => Workload;

const MAX_BACKOFF_SECONDS = 3600;
const TARGET = 'DeactivationTarget';

const markForDeactivation = (workload: Workload, reason: string, message: string, now: number) =>
  withConditions(workload, now, condition(TARGET, true, reason, message));

const finishOrphan: Step = (workload, { now }) =>
  workload.metadata.labels?.[JOB_UID_LABEL] && !workload.metadata.ownerReferences?.length
    ? finish(workload, 'OwnerNotFound', "The workload's owner no longer exists", now)
    : workload;

const deactivate: Step = (workload, { now }) => {
  const target = conditionOf(workload, TARGET);
  if (isActive(workload)) {
    return target?.status === 'True' ? { ...workload, spec: { ...workload.spec, active: false } } : workload;
  }
  const evicted = isTrue(workload, 'Evicted');
  if (evicted && !workload.status?.requeueState) return workload;
  const conditions = workload.status?.conditions?.filter((each) => each !== target);
  const cleared = withStatus(workload, { conditions, requeueState: undefined });
  if (evicted) return cleared;
  return target
    ? evict(
        cleared,
        `DeactivatedDueTo${target.reason}`,
        `The workload is deactivated due to ${target.message}`,
        now,
      )
    : evict(cleared, 'Deactivated', 'The workload is deactivated', now);
};

/** No case for `DeactivatedDueTo…`: such a Workload stays out of the queue even when it is active again. */
const requeue: Step = (workload, { cluster, now }) => {
  if (!isActive(workload)) return workload;
  const { requeueAt, count } = workload.status?.requeueState ?? {};
  if (requeueAt && Date.parse(requeueAt) > now) return workload;
  if (requeueAt && !holdsQuota(workload))
    return withStatus(workload, { requeueState: count ? { count } : undefined });
  const requeued = conditionOf(workload, 'Requeued');
  if (requeued?.status !== 'False') return workload;
  const { local, clusterQueue } = queuesOf(workload, cluster);
  const again = (reason: string, message: string) =>
    withConditions(workload, now, condition('Requeued', true, reason, message));
  const restarted = (kind: string) =>
    again(`${kind}Restarted`, `The ${kind} was restarted after being stopped`);
  switch (requeued.reason) {
    case 'Deactivated':
      return again('Reactivated', 'The workload was reactivated');
    case 'PodsReadyTimeout':
    case 'AdmissionCheck':
      return again('BackoffFinished', 'The workload backoff was finished');
    case 'LocalQueueStopped':
      return local && !isStopped(local) ? restarted('LocalQueue') : workload;
    case 'ClusterQueueStopped':
      return clusterQueue && !isStopped(clusterQueue) ? restarted('ClusterQueue') : workload;
    default:
      return workload;
  }
};

const reportGates: Step = (workload, { now }) => {
  const gates = workload.metadata.annotations?.[ADMISSION_GATED_BY];
  const reported = conditionOf(workload, 'QuotaReserved')?.reason === 'AdmissionGated';
  if (Boolean(gates) === reported) return workload;
  return gates
    ? unreserve(workload, 'AdmissionGated', `Admission is gated by: ${gates}`, now)
    : unreserve(workload, 'Pending', 'AdmissionGatedBy cleared, waiting for quota reservation', now);
};

const listChecks: Step = (workload, { cluster, now }) => {
  const { clusterQueue } = queuesOf(workload, cluster);
  if (!clusterQueue) return workload;
  const checks = checksOf(clusterQueue).map(
    (name) =>
      workload.status?.admissionChecks?.find((check) => check.name === name) ?? {
        name,
        state: 'Pending',
        message: '',
        lastTransitionTime: timestamp(now),
      },
  );
  return withStatus(workload, { admissionChecks: checks.length > 0 ? checks : undefined });
};

const followQueues: Step = (workload, { cluster, now }) => {
  if (!isTrue(workload, 'Admitted')) {
    const problem = !workload.metadata.annotations?.[ADMISSION_GATED_BY] && queueProblem(workload, cluster);
    return problem ? unreserve(workload, 'Inadmissible', problem, now) : workload;
  }
  const draining = Object.values(queuesOf(workload, cluster)).find(
    (queue) => queue?.spec.stopPolicy === 'HoldAndDrain',
  );
  if (!draining || isTrue(workload, 'Evicted')) return workload;
  return evict(workload, `${draining.kind}Stopped`, `The ${draining.kind} is stopped`, now);
};

const followChecks: Step = (workload, { now }) => {
  if (!holdsQuota(workload) || isTrue(workload, 'Evicted')) return workload;
  const inState = (state: string) =>
    (workload.status?.admissionChecks ?? []).filter((check) => check.state === state);
  const describe = (state: string) => {
    const parts = inState(state).map(({ name, message }) =>
      message ? `"${name}" (${message})` : `"${name}"`,
    );
    return `AdmissionCheck${parts.length > 1 ? 's' : ''} in ${state} state: ${parts.join('; ')}`;
  };
  if (inState('Rejected').length > 0)
    return markForDeactivation(workload, 'AdmissionCheck', describe('Rejected'), now);
  if (inState('Retry').length === 0) return admitIfChecked(workload, now);
  const evicted = evict(workload, 'AdmissionCheck', `Evicted due to ${describe('Retry')}`, now);
  const delay = Math.max(...inState('Retry').map((check) => check.requeueAfterSeconds ?? 0));
  const requeueState = { ...workload.status?.requeueState, requeueAt: timestamp(now + delay * 1000) };
  return delay > 0 ? withStatus(evicted, { requeueState }) : evicted;
};

const enforcePodsReady: Step = (workload, { waitForPodsReady, now }) => {
  if (!isTrue(workload, 'Admitted') || isTrue(workload, 'Evicted') || isTrue(workload, 'PodsReady'))
    return workload;
  const { timeoutSeconds, backoffBaseSeconds, backoffLimitCount = Infinity } = waitForPodsReady;
  const recovering = conditionOf(workload, 'PodsReady')?.reason === 'WaitForRecovery';
  if (secondsSince(workload, recovering ? 'PodsReady' : 'Admitted', now) < timeoutSeconds) return workload;
  const count = (workload.status?.requeueState?.count ?? 0) + 1;
  if (count > backoffLimitCount) {
    const message = 'exceeding the maximum number of re-queuing retries';
    return markForDeactivation(workload, 'RequeuingLimitExceeded', message, now);
  }
  const backoff = Math.min(backoffBaseSeconds * 2 ** (count - 1), MAX_BACKOFF_SECONDS);
  const { namespace, name } = workload.metadata;
  const evicted = evict(
    workload,
    'PodsReadyTimeout',
    `Exceeded the PodsReady timeout ${namespace}/${name}`,
    now,
  );
  return withStatus(evicted, { requeueState: { count, requeueAt: timestamp(now + backoff * 1000) } });
};

/** It fires again while the Pods drain, which is why such a Workload cannot be reactivated. */
const enforceTimeLimit: Step = (workload, { now }) => {
  const limit = workload.spec.maximumExecutionTimeSeconds;
  if (limit === undefined || !isTrue(workload, 'Admitted') || isTrue(workload, TARGET)) return workload;
  const past = workload.status?.accumulatedPastExecutionTimeSeconds ?? 0;
  if (past + secondsSince(workload, 'Admitted', now) < limit) return workload;
  const reset = withStatus(workload, { accumulatedPastExecutionTimeSeconds: undefined });
  return markForDeactivation(
    reset,
    'MaximumExecutionTimeExceeded',
    'exceeding the maximum execution time',
    now,
  );
};

export const LIFECYCLE: Step[] = [
  finishOrphan,
  deactivate,
  requeue,
  reportGates,
  listChecks,
  followQueues,
  followChecks,
  enforcePodsReady,
  enforceTimeLimit,
];
