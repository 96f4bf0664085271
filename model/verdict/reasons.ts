import type { ActionName } from '../api/actions';
import type { State } from './states';

export interface ReasonInfo {
  state: State;
  label: string;
  /** When the reason applies. */
  meaning: string;
  nextStep: string;
  /** Best first. */
  actions: readonly ActionName[];
  /** The waiting reason that stands in until the cause has lasted the grace period. */
  duringGrace?: 'starting' | 'stopping';
  /** Kueue should have acted and has not. */
  overdueOnKueue?: true;
}

const CHECK_KUEUE = 'Check that Kueue is running, and read its log.';

const reasons = {
  'orphaned-workload': {
    state: 'stuck',
    label: 'Orphaned Workload',
    meaning: 'An unfinished Workload has no job.',
    nextStep: 'Delete the Workload to free its place in the queue and its quota.',
    actions: ['delete'],
    duringGrace: 'starting',
  },
  'stop-overdue': {
    state: 'stuck',
    label: 'Stop overdue',
    meaning: 'It is inactive or evicted, yet still holds quota.',
    nextStep: `${CHECK_KUEUE} If it is, look for Pods that will not terminate.`,
    actions: [],
    duringGrace: 'stopping',
    overdueOnKueue: true,
  },
  'workload-finished': {
    state: 'stuck',
    label: 'Workload finished',
    meaning: 'Its Workload finished, with no successor, and the job did not.',
    nextStep: 'Read why the Workload finished, then delete the job and submit it again.',
    actions: ['delete'],
    duringGrace: 'starting',
  },
  'held-by-label': {
    state: 'held',
    label: 'Held by label',
    meaning: 'Its label kueue.x-k8s.io/active is false, and Gatehouse deactivated its Workload.',
    nextStep: 'Resume it, which removes the label.',
    actions: ['resume'],
  },
  'resume-overdue': {
    state: 'stuck',
    label: 'Resume overdue',
    meaning: 'The label no longer says false, but the hold was not lifted.',
    nextStep: 'Resume it here, and check that a Gatehouse controller is running.',
    actions: ['resume', 'reactivate'],
    duringGrace: 'starting',
  },
  'deactivated-by-kueue': {
    state: 'stuck',
    label: 'Deactivated by Kueue',
    meaning: 'Kueue gave up on it: too many retries, its time limit, or a rejected check.',
    nextStep: 'Mend the cause, then reactivate it. Past its time limit, submit it again instead.',
    actions: ['reactivate', 'delete'],
  },
  'deactivated-manually': {
    state: 'held',
    label: 'Deactivated',
    meaning: 'Someone set spec.active to false on its Workload.',
    nextStep: 'Ask whoever deactivated it, then reactivate it.',
    actions: ['reactivate'],
  },
  'admission-gated': {
    state: 'held',
    label: 'Admission gate',
    meaning: 'The job has the annotation kueue.x-k8s.io/admission-gated-by.',
    nextStep: "Wait for the gate's holder, or release the gate.",
    actions: ['release-gate'],
  },
  'pod-group-incomplete': {
    state: 'stuck',
    label: 'Group incomplete',
    meaning: 'The pod group has fewer Pods than it needs.',
    nextStep: 'Create the missing Pods, or delete the group.',
    actions: ['delete'],
    duringGrace: 'starting',
  },
  'workload-missing': {
    state: 'stuck',
    label: 'No Workload',
    meaning: 'It names a queue, but Kueue has made no Workload for it.',
    nextStep:
      'Check that its priority class exists, and that Kueue is running and manages this kind and namespace.',
    actions: [],
    duringGrace: 'starting',
    overdueOnKueue: true,
  },
  'workload-unseen': {
    state: 'waiting',
    label: 'Workload not visible',
    meaning: 'It waits on Kueue, and Workloads cannot be read or were left out of the dump.',
    nextStep: 'Get the right to list Workloads, or take the dump with "gatehouse snapshot".',
    actions: [],
  },
  'scaled-to-zero': {
    state: 'held',
    label: 'Scaled to zero',
    meaning: 'Its parallelism or its number of replicas is 0.',
    nextStep: 'Scale it up.',
    actions: [],
  },
  'requeue-blocked': {
    state: 'stuck',
    label: 'Requeue blocked',
    meaning: 'It was reactivated after Kueue gave up on it, and Kueue does not queue it again.',
    nextStep: 'Reactivate it here, which repairs its Requeued condition.',
    actions: ['reactivate'],
  },
  'requeue-backoff': {
    state: 'waiting',
    label: 'Requeue backoff',
    meaning: 'Kueue evicted it, and waits before the next try.',
    nextStep: 'Mend what got it evicted before the next try.',
    actions: [],
  },
  'queue-missing': {
    state: 'stuck',
    label: 'Queue missing',
    meaning: 'Its LocalQueue or ClusterQueue does not exist.',
    nextStep: 'Move it to a queue that exists, or create the queue.',
    actions: ['move-queue'],
  },
  'queue-stopped': {
    state: 'held',
    label: 'Queue stopped',
    meaning: 'Its LocalQueue or ClusterQueue has a stopPolicy.',
    nextStep: 'Resume the queue, or move the job to another.',
    actions: ['move-queue'],
  },
  'queue-inactive': {
    state: 'stuck',
    label: 'Queue inactive',
    meaning: 'Its ClusterQueue cannot admit anything.',
    nextStep: "Mend what the ClusterQueue's Active condition names, or move the job.",
    actions: ['move-queue'],
  },
  'never-fits': {
    state: 'stuck',
    label: 'Never fits',
    meaning: 'It asks for more than any flavor could ever give, or for a resource that the queue lacks.',
    nextStep: 'Move it to a larger queue, raise the quota, or submit it with smaller requests.',
    actions: ['move-queue'],
  },
  'no-matching-flavor': {
    state: 'stuck',
    label: 'No matching flavor',
    meaning: 'Taints, affinity or topology rule out every flavor.',
    nextStep: 'Move it to another queue, or submit it with matching tolerations and affinity.',
    actions: ['move-queue'],
  },
  inadmissible: {
    state: 'stuck',
    label: 'Inadmissible',
    meaning: 'A namespace selector, a LimitRange or validation rules it out.',
    nextStep: "Mend what Kueue's message names, or move it to another queue.",
    actions: ['move-queue'],
  },
  'waiting-for-quota': {
    state: 'waiting',
    label: 'Waiting for quota',
    meaning: 'Some flavor will do once there is room.',
    nextStep: 'Wait, raise its priority, or move it to a queue with room.',
    actions: ['set-priority', 'move-queue'],
  },
  'behind-queue-head': {
    state: 'waiting',
    label: 'Behind others',
    meaning: 'Kueue has not tried it yet.',
    nextStep: 'Wait for the jobs ahead of it, or raise its priority.',
    actions: ['set-priority', 'move-queue'],
  },
  'admission-check-pending': {
    state: 'waiting',
    label: 'Admission check',
    meaning: 'Its quota is reserved, and a check is not ready.',
    nextStep: "Wait for the check's controller. If it takes long, read that controller's log.",
    actions: [],
  },
  'start-overdue': {
    state: 'stuck',
    label: 'Start overdue',
    meaning: 'It is admitted, but still suspended.',
    nextStep: CHECK_KUEUE,
    actions: [],
    duringGrace: 'starting',
    overdueOnKueue: true,
  },
  'ungate-overdue': {
    state: 'stuck',
    label: 'Ungate overdue',
    meaning: "It is admitted, but a Pod keeps a gate of Kueue's.",
    nextStep: `${CHECK_KUEUE} Do not remove the gate by hand.`,
    actions: [],
    duringGrace: 'starting',
    overdueOnKueue: true,
  },
  suspended: {
    state: 'held',
    label: 'Suspended',
    meaning: 'Its spec.suspend is true, outside Kueue.',
    nextStep: 'Resume it.',
    actions: ['resume'],
  },
  'owner-silent': {
    state: 'stuck',
    label: 'Owner silent',
    meaning: 'The controller that managedBy names has never written its status.',
    nextStep: 'Start that controller. If the name is wrong, recreate the Job: the field cannot be changed.',
    actions: ['recreate', 'delete'],
    duringGrace: 'starting',
  },
  'pod-creation-failing': {
    state: 'stuck',
    label: 'Cannot create Pods',
    meaning: 'The API server refuses its Pods.',
    nextStep: 'Mend what the refusal names, often a ResourceQuota or an admission policy.',
    actions: [],
  },
  'scheduling-gated': {
    state: 'held',
    label: 'Scheduling gate',
    meaning: "A Pod has a scheduling gate that is not Kueue's.",
    nextStep: "Wait for the gate's holder, or release the gate.",
    actions: ['release-gate'],
  },
  'container-waiting': {
    state: 'stuck',
    label: 'Container cannot start',
    meaning: 'An image cannot be pulled, configuration is missing, or a container keeps crashing.',
    nextStep: "Read the Pod's Events and logs, and mend the image or configuration.",
    actions: [],
    duringGrace: 'starting',
  },
  'scheduler-silent': {
    state: 'stuck',
    label: 'Scheduler silent',
    meaning: 'A Pod has no gate, no node and no word from its scheduler.',
    nextStep: 'Check that the scheduler it names is installed and running.',
    actions: [],
    duringGrace: 'starting',
  },
  unschedulable: {
    state: 'waiting',
    label: 'No node fits',
    meaning: 'The scheduler found no node for a Pod.',
    nextStep: "Wait for a node, or compare the Pod's requests and selectors with the nodes.",
    actions: [],
  },
  'pod-terminating': {
    state: 'stuck',
    label: 'Pod will not go',
    meaning: 'No Pod runs, and one is past its deletion time.',
    nextStep: "Check the Pod's node, and the controllers behind its finalizers.",
    actions: [],
    duringGrace: 'stopping',
  },
  'retry-backoff': {
    state: 'waiting',
    label: 'Retry backoff',
    meaning: 'A Pod failed, and the next try has not begun.',
    nextStep: "Read the failed Pod's logs.",
    actions: [],
  },
  'start-stalled': {
    state: 'stuck',
    label: 'Start stalled',
    meaning: 'No Pod has run for 15 minutes, for no cause that Gatehouse knows.',
    nextStep: 'Read the Events of the job and its Pods.',
    actions: [],
  },
  starting: {
    state: 'waiting',
    label: 'Starting',
    meaning: 'No Pod runs yet.',
    nextStep: 'Nothing to do yet.',
    actions: [],
  },
  stopping: {
    state: 'waiting',
    label: 'Stopping',
    meaning: 'It is on its way to a stop, and still has quota or Pods.',
    nextStep: 'Nothing to do yet.',
    actions: [],
  },
} satisfies Record<string, ReasonInfo>;

export type Reason = keyof typeof reasons;

/** The one place for each reason's wording, next step and actions. */
export const REASONS: Record<Reason, ReasonInfo> = reasons;
