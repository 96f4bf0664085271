// What the kubelet stand-in pretends that a Pod does. No container ever runs.
import { conditionOf } from '../conditions';
import { timestamp, type ContainerState, type Pod } from '../objects';

/** Pod annotations that script a run. Without a run time, a Pod runs until it is deleted. */
export const RUN_SECONDS = 'sandbox.gatehouse.dev/run-seconds';
export const EXIT_CODE = 'sandbox.gatehouse.dev/exit-code';

const EXIT_ON_SIGTERM = 143;

export const hasEnded = (pod: Pod) => pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';

function statusOf(
  pod: Pod,
  now: number,
  phase: string,
  stateOf: (image: string) => ContainerState,
  lastState: ContainerState = {},
) {
  const ready = phase === 'Running' && !lastState.terminated;
  const conditions = Object.entries({
    PodScheduled: true,
    Initialized: true,
    ContainersReady: ready,
    Ready: ready,
  }).map(([type, holds]) => {
    const status = holds ? 'True' : 'False';
    const old = conditionOf(pod, type);
    return old?.status === status ? old : { type, status, lastTransitionTime: timestamp(now) };
  });
  const containerStatuses = pod.spec.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: '',
    ready,
    restartCount: lastState.terminated ? 1 : 0,
    state: stateOf(image),
    lastState,
  }));
  return {
    ...pod.status,
    phase,
    startTime: pod.status?.startTime ?? timestamp(now),
    conditions,
    containerStatuses,
  };
}

function exited(pod: Pod, exitCode: number, now: number): ContainerState {
  return {
    terminated: {
      exitCode,
      reason: exitCode === 0 ? 'Completed' : 'Error',
      startedAt: pod.status?.startTime ?? timestamp(now),
      finishedAt: timestamp(now),
      containerID: `sandbox://${pod.metadata.uid}`,
    },
  };
}

const waiting = (reason: string, message: string): ContainerState => ({ waiting: { reason, message } });
const cannotPull = (image: string) => image.includes('missing');

/** The next status of a bound Pod, or undefined if it stays as it is. */
export function nextStatus(pod: Pod, now: number): Pod['status'] {
  if (hasEnded(pod)) return undefined;
  if (pod.metadata.deletionTimestamp)
    return statusOf(pod, now, 'Failed', () => exited(pod, EXIT_ON_SIGTERM, now));

  const state = pod.status?.containerStatuses?.[0]?.state;
  if (pod.spec.containers.some(({ image }) => cannotPull(image))) {
    const pulling = (image: string) =>
      cannotPull(image)
        ? waiting('ImagePullBackOff', `Back-off pulling image "${image}"`)
        : waiting('ContainerCreating', '');
    return state ? undefined : statusOf(pod, now, 'Pending', pulling);
  }
  if (pod.status?.phase !== 'Running') {
    return statusOf(pod, now, 'Running', () => ({ running: { startedAt: timestamp(now) } }));
  }

  const annotations = pod.metadata.annotations ?? {};
  const exitCode = Number(annotations[EXIT_CODE] ?? 0);
  const runSeconds = Number(annotations[RUN_SECONDS] ?? (EXIT_CODE in annotations ? 0 : Infinity));
  if (!state?.running || now < Date.parse(state.running.startedAt) + runSeconds * 1000) return undefined;
  const end = exited(pod, exitCode, now);
  if (exitCode !== 0 && pod.spec.restartPolicy !== 'Never') {
    const message = `back-off 5m0s restarting failed container in pod ${pod.metadata.name}`;
    return statusOf(pod, now, 'Running', () => waiting('CrashLoopBackOff', message), end);
  }
  return statusOf(pod, now, exitCode === 0 ? 'Succeeded' : 'Failed', () => end);
}
