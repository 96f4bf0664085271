import type { FailureCause } from '../objects/types';

export const FAILURE_CAUSES: Record<FailureCause, { label: string; meaning: string; nextStep: string }> = {
  'oom-killed': {
    label: 'Out of memory',
    meaning: 'The kernel killed a container for its use of memory.',
    nextStep: "Raise the container's memory request and limit, or have it use less.",
  },
  'exit-code': {
    label: 'Exit code',
    meaning: 'A container exited with a code other than 0.',
    nextStep: "Read the container's logs; after a restart, those of its previous run.",
  },
  'init-failed': {
    label: 'Init failed',
    meaning: 'An init container failed, so the work never began.',
    nextStep: "Read the init container's logs.",
  },
  evicted: {
    label: 'Evicted',
    meaning: 'The kubelet evicted or turned away the Pod, or its node was drained.',
    nextStep: 'Request what it uses, ephemeral storage included. After a drain, run it again.',
  },
  preempted: {
    label: 'Preempted',
    meaning: "The scheduler or the kubelet gave the Pod's place to one of higher priority.",
    nextStep: 'Run it again, with a higher Pod priority if it must not be interrupted.',
  },
  'node-lost': {
    label: 'Node lost',
    meaning: "The Pod's node shut down, became unreachable or was removed.",
    nextStep: 'Run it again. On spot nodes, allow retries and write checkpoints.',
  },
  'device-error': {
    label: 'Device error',
    meaning: 'The node could not give the Pod a working device.',
    nextStep: "Check the node's devices and their plugin, and cordon the node if it happens again.",
  },
  deadline: {
    label: 'Deadline',
    meaning: 'It was active for longer than its deadline allows.',
    nextStep: 'Raise activeDeadlineSeconds, which also counts the time that its Pods wait.',
  },
  invalid: {
    label: 'Invalid',
    meaning: 'Its operator rejected its spec.',
    nextStep: "Mend what the operator's message names, and submit it again.",
  },
  unknown: {
    label: 'Unknown',
    meaning: 'Nothing that can be seen gives a cause, often because its Pods are gone.',
    nextStep: "Read the job's Events and its operator's log.",
  },
};
