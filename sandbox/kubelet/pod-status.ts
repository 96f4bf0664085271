// What the kubelet stand-in pretends that a Pod does. No container ever runs.
import { conditionOf, isTrue } from '../conditions';
import { timestamp, type ContainerState, type Pod } from '../objects';

/** Pod annotations that script a run. Without a run time, a Pod runs until it is deleted. */
export const RUN_SECONDS = 'sandbox.gatehouse.dev/run-seconds';
export const EXIT_CODE = 'sandbox.gatehouse.dev/exit-code';
/** With the value `true`, the run ends in an OOM kill. */
export const OOM_KILLED = 'sandbox.gatehouse.dev/oom-killed';
/** The completion index of the Pod whose volume never mounts. */
export const MOUNT_FAILS_AT = 'sandbox.gatehouse.dev/mount-fails-at';

const EXIT_ON_SIGTERM = 143;
const EXIT_ON_SIGKILL = 137;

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

function exited(pod: Pod, exitCode: number, now: number, failure = 'Error'): ContainerState {
  return {
    terminated: {
      exitCode,
      reason: exitCode === 0 ? 'Completed' : failure,
      startedAt: pod.status?.startTime ?? timestamp(now),
      finishedAt: timestamp(now),
      containerID: `sandbox://${pod.metadata.uid}`,
    },
  };
}

const waiting = (reason: string, message: string): ContainerState => ({ waiting: { reason, message } });
const cannotPull = (image: string) => image.includes('missing');

/** What the kubelet says of a Pod that cannot mount its volume. */
export function mountFailure({ metadata: { annotations = {} } }: Pod): string | undefined {
  const index = annotations['batch.kubernetes.io/job-completion-index'] ?? '0';
  return annotations[MOUNT_FAILS_AT] === index
    ? 'MountVolume.SetUp failed for volume "checkpoints" : mount failed: exit status 32: connection timed out'
    : undefined;
}

/** The next status of a bound Pod, or undefined if it stays as it is. */
export function nextStatus(pod: Pod, now: number): Pod['status'] {
  if (hasEnded(pod)) return undefined;
  if (pod.metadata.deletionTimestamp)
    return statusOf(pod, now, 'Failed', () => exited(pod, EXIT_ON_SIGTERM, now));

  const state = pod.status?.containerStatuses?.[0]?.state;
  if (mountFailure(pod) || pod.spec.containers.some(({ image }) => cannotPull(image))) {
    const pulling = (image: string) =>
      cannotPull(image)
        ? waiting('ImagePullBackOff', `Back-off pulling image "${image}"`)
        : waiting('ContainerCreating', '');
    return state ? undefined : statusOf(pod, now, 'Pending', pulling);
  }
  // A running Pod is not ready after its node was lost for a while.
  if (pod.status?.phase !== 'Running' || (state?.running && !isTrue(pod, 'Ready'))) {
    return statusOf(pod, now, 'Running', () => ({
      running: state?.running ?? { startedAt: timestamp(now) },
    }));
  }

  const annotations = pod.metadata.annotations ?? {};
  const oomKilled = annotations[OOM_KILLED] === 'true';
  const exitCode = oomKilled ? EXIT_ON_SIGKILL : Number(annotations[EXIT_CODE] ?? 0);
  const runSeconds = Number(
    annotations[RUN_SECONDS] ?? (oomKilled || EXIT_CODE in annotations ? 0 : Infinity),
  );
  if (!state?.running || now < Date.parse(state.running.startedAt) + runSeconds * 1000) return undefined;
  const end = exited(pod, exitCode, now, oomKilled ? 'OOMKilled' : undefined);
  if (exitCode !== 0 && pod.spec.restartPolicy !== 'Never') {
    const message = `back-off 5m0s restarting failed container in pod ${pod.metadata.name}`;
    return statusOf(pod, now, 'Running', () => waiting('CrashLoopBackOff', message), end);
  }
  return statusOf(pod, now, exitCode === 0 ? 'Succeeded' : 'Failed', () => end);
}
