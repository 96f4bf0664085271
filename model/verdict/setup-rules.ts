/** What a Pod needs before its containers can start: volumes, devices, a sandbox and images. */
import { eventsAbout, type Subject } from '../join/subject';
import { volumeRefusal } from '../nodes/refusal';
import {
  CLAIM_FAILURES,
  DEVICE_FAILURES,
  MOUNT_FAILURES,
  OWNERSHIP_CHANGE,
  SANDBOX_FAILURES,
} from '../objects/event';
import type { ObjectEvent, PersistentVolumeClaim, Pod } from '../objects/types';
import { because } from '../wording';
import { STALLED_MS, earliest, latest, type Finding, type Rule } from './finding';
import { isBeingSetUp, pendingPods, unboundPods } from './pod-facts';
import { share } from './pod-wording';
import type { Reason } from './reasons';

/** What is wrong with one Pod. `lead` and the Pods concerned begin the sentence, and `detail` ends it. */
export interface SetupTrouble extends Pick<Finding, 'since' | 'holder' | 'expectedUntil' | 'undated'> {
  lead: string;
  detail: string | undefined;
}

type PodCheck = (subject: Subject, pod: Pod) => SetupTrouble | undefined;

/** A rule that speaks of the Pod that has had the trouble longest. */
function ruleFor(reason: Reason, check: PodCheck): Rule {
  return (subject) => {
    const troubled = pendingPods(subject)
      .flatMap((pod) => {
        const trouble = check(subject, pod);
        return trouble ? { pod, trouble } : [];
      })
      .sort(
        (a, b) => (a.trouble.expectedUntil ?? a.trouble.since) - (b.trouble.expectedUntil ?? b.trouble.since),
      );
    if (!troubled[0]) return undefined;
    const { lead, detail, ...rest } = troubled[0].trouble;
    const pods = troubled.map(({ pod }) => pod);
    return { reason, summary: because(`${share(pods, subject)} ${lead}`, detail), ...rest };
  };
}

/** The kubelet attaches, mounts, makes the sandbox and pulls in this order, so an Event of one step ends those before. */
const SETUP_STEPS = [
  ['FailedAttachVolume'],
  ['SuccessfulAttachVolume'],
  ['FailedMount', 'FailedMapVolume'],
  [OWNERSHIP_CHANGE],
  ['FailedPrepareDynamicResources'],
  ['FailedCreatePodSandBox'],
  ['Pulling'],
];
const stepOf = ({ reason }: ObjectEvent) => SETUP_STEPS.findIndex((reasons) => reasons.includes(reason));
/** The kubelet's summary of a wait, which names no cause. */
const MOUNT_TIMEOUT = /^Unable to (attach or )?mount volumes.*(timed out|deadline exceeded)/;

/** The kubelet's failures of these reasons that no later step has overtaken. */
function setupFailure(
  subject: Subject,
  pod: Pod,
  reasons: readonly string[],
  lead: string,
): SetupTrouble | undefined {
  if (!isBeingSetUp(pod) || pod.sandboxReady) return undefined;
  const events = eventsAbout(subject, pod);
  const isOvertaken = (event: ObjectEvent) =>
    events.some((later) =>
      // The kubelet keeps timing out while it is at work on a volume.
      later.reason === OWNERSHIP_CHANGE
        ? MOUNT_TIMEOUT.test(event.message)
        : later.at >= event.at && stepOf(later) > stepOf(event) && !MOUNT_TIMEOUT.test(later.message),
    );
  const failures = events.filter((event) => reasons.includes(event.reason) && !isOvertaken(event));
  const telling = failures.find(({ message }) => !MOUNT_TIMEOUT.test(message)) ?? failures[0];
  if (!telling) return undefined;
  return { lead, detail: telling.message, since: earliest(failures.map(({ firstAt }) => firstAt)) };
}

const MISSING_OBJECT = /(secret|configmap|persistentvolumeclaim)s? "([^"]+)" not found/i;
const OF_PERSISTENT_VOLUME = /for volume "pvc-|^(Multi-Attach|AttachVolume|MountVolume\.MountDevice)/;
const CLAIM_REFUSAL =
  /persistentvolumeclaim "[^"]+" (not found|is being deleted|bound to non-existent[^.]*)|pod has unbound immediate PersistentVolumeClaims|running PreBind plugin "VolumeBinding".*/i;

const isProvisioningFailure = ({ reason }: ObjectEvent) => reason === 'ProvisioningFailed';

function unboundClaim(subject: Subject, claim: PersistentVolumeClaim, since: number): SetupTrouble {
  const events = eventsAbout(subject, claim);
  const failure = events.find(({ reason }) => CLAIM_FAILURES.includes(reason));
  const isProvisioning = !failure && (claim.hasSelectedNode || events.length > 0);
  const storageClass = claim.storageClass ? ` (storage class ${claim.storageClass})` : '';
  const state = claim.phase === 'Lost' ? 'has lost its volume' : 'is not bound';
  return {
    lead: `cannot start, as PersistentVolumeClaim ${claim.name}${storageClass} ${state}`,
    detail: (failure ?? events[0])?.message,
    holder: claim.name,
    since: Math.max(since, claim.created),
    // A file share or a restored snapshot takes minutes.
    expectedUntil: isProvisioning ? Math.max(since, claim.created) + STALLED_MS : undefined,
  };
}

const claimTrouble: PodCheck = (subject, pod) => {
  if (pod.node || pod.gates.length > 0) return undefined;
  const since = pod.scheduledAt ?? pod.created;
  const message = pod.unschedulable ?? '';
  const said = CLAIM_REFUSAL.exec(message)?.[0];
  for (const name of pod.volumeClaims) {
    const claim = subject.claims.get(name);
    if (!claim) continue;
    if (claim === 'missing' || claim.deleting !== undefined) {
      const state = claim === 'missing' ? 'does not exist' : 'is being deleted';
      // A dump may hold only some of the claims, so the scheduler must not say otherwise.
      if (!said && message) continue;
      return {
        lead: `cannot start, as PersistentVolumeClaim ${name} ${state}`,
        detail: undefined,
        holder: name,
        since,
      };
    }
    // A claim that waits for its first consumer is rightly unbound until the scheduler has chosen a node.
    const wasTried =
      claim.hasSelectedNode || (!message && eventsAbout(subject, claim).some(isProvisioningFailure));
    if (claim.phase !== 'Bound' && (said || wasTried)) return unboundClaim(subject, claim, since);
  }
  const areBound = pod.volumeClaims.length > 0 && pod.volumeClaims.every((name) => subject.claims.has(name));
  const detail = volumeRefusal(message) ?? (areBound ? undefined : said);
  const names = pod.volumeClaims.join(', ');
  const holder = MISSING_OBJECT.exec(message)?.[2] ?? (names || undefined);
  return detail
    ? { lead: `cannot get ${holder ? `the volume of ${holder}` : 'a volume'}`, detail, holder, since }
    : undefined;
};

const volumeTrouble: PodCheck = (subject, pod) => {
  const mount = setupFailure(subject, pod, MOUNT_FAILURES, 'cannot mount a volume');
  if (!mount) return claimTrouble(subject, pod);
  const detail = mount.detail ?? '';
  const [claim, ...others] = pod.volumeClaims;
  // The kubelet names the PersistentVolume, where people know the claim.
  return claim && others.length === 0 && OF_PERSISTENT_VOLUME.test(detail)
    ? { ...mount, lead: `cannot mount the volume of ${claim}`, holder: claim }
    : { ...mount, holder: MISSING_OBJECT.exec(detail)?.[2] };
};

const DEVICE_REFUSAL =
  /device ?class "?([\w.-]+)"? does not exist|resourceclaim\S* "([^"]+)" (?:not found|is being deleted)/i;

const deviceTrouble: PodCheck = (subject, pod) => {
  if (pod.node) return setupFailure(subject, pod, DEVICE_FAILURES, 'cannot get its devices prepared');
  if (pod.gates.length > 0) return undefined;
  const refusal = DEVICE_REFUSAL.exec(pod.unschedulable ?? '');
  if (refusal) {
    const since = pod.scheduledAt ?? pod.created;
    return { lead: 'cannot get a device', detail: refusal[0], holder: refusal[1] ?? refusal[2], since };
  }
  // The scheduler does not take up a Pod, or write on it, until all its claims exist.
  const claim = pod.deviceClaims.find(({ isTemplate }) => isTemplate) ?? pod.deviceClaims[0];
  if (!claim || pod.unschedulable) return undefined;
  return {
    lead: claim.isTemplate
      ? `cannot be scheduled, as no ResourceClaim was made from the template ${claim.name}`
      : `not taken up by ${pod.scheduler}, which is silent for as long as ResourceClaim ${claim.name} does not exist`,
    detail: eventsAbout(subject, pod).find(({ reason }) => DEVICE_FAILURES.includes(reason))?.message,
    holder: claim.name,
    since: pod.created,
    undated: true,
  };
};

const sandboxTrouble: PodCheck = (subject, pod) => {
  const trouble = setupFailure(subject, pod, SANDBOX_FAILURES, `cannot get a sandbox on ${pod.node}`);
  return trouble && { ...trouble, holder: pod.node };
};

const imagePull: PodCheck = (subject, pod) => {
  const events = isBeingSetUp(pod) ? eventsAbout(subject, pod) : [];
  const imageOf = ({ message }: ObjectEvent) => message.split('"')[1];
  const hasEnded = (pull: ObjectEvent) =>
    events.some(
      (event) => event.reason === 'Pulled' && event.at >= pull.at && imageOf(event) === imageOf(pull),
    );
  const pulling = events.find((event) => event.reason === 'Pulling' && !hasEnded(event));
  return pulling
    ? { lead: `waiting for an image on ${pod.node}`, detail: pulling.message, since: pulling.firstAt }
    : undefined;
};

/** The kubelet gives each file of a volume to the Pod's fsGroup, which takes long where there are millions. */
const ownershipChange: PodCheck = (subject, pod) =>
  setupFailure(subject, pod, [OWNERSHIP_CHANGE], 'waiting for the kubelet to apply its fsGroup');

const initContainer: PodCheck = (_, { initializing, scheduledAt, created }) =>
  initializing && {
    lead: `still running the init container ${initializing.container}`,
    detail: undefined,
    since: initializing.since ?? latest([scheduledAt, created]),
  };

const preparation: PodCheck = (subject, pod) => initContainer(subject, pod) ?? ownershipChange(subject, pod);

export const volumeUnavailable = ruleFor('volume-unavailable', volumeTrouble);
export const deviceUnavailable = ruleFor('device-unavailable', deviceTrouble);
export const sandboxFailing = ruleFor('sandbox-failing', sandboxTrouble);
export const pullingImage = ruleFor('pulling-image', imagePull);
export const initializing = ruleFor('initializing', preparation);

/** What keeps the Pod from starting and will not clear by itself. */
export const setupFault: PodCheck = (subject, pod) =>
  volumeTrouble(subject, pod) ?? deviceTrouble(subject, pod) ?? sandboxTrouble(subject, pod);

/** What the Pod waits for that takes time. */
export const setupWait: PodCheck = (subject, pod) => preparation(subject, pod) ?? imagePull(subject, pod);

/** Those on which the scheduler has written nothing, with no claim to explain it. */
export const unheardPods = (subject: Subject) =>
  unboundPods(subject).filter((pod) => !pod.unschedulable && !setupFault(subject, pod));
