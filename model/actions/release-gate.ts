import type { Change } from '../api/actions';
import { isPodGroup, type Subject } from '../join/subject';
import { ADMISSION_GATED_BY } from '../names';
import { isLive } from '../objects/pod';
import type { Job, Owner, Pod } from '../objects/types';
import { admissionGatesOf, isKueueGate, isTemplateGate } from '../verdict/facts';
import { count, sortedUnique } from '../wording';
import { jsonPatch } from './change';
import { make, refuse, sentences, unchanged, type Plan } from './plan';

const ANNOTATION_PATH = `/metadata/annotations/${ADMISSION_GATED_BY.replace('/', '~1')}`;

/** Each `test` fails if another controller has moved the gate since we looked. */
function removal(object: Job | Owner | Pod, gate: string): Change[] {
  const operations = [];
  if (object.type === 'Pod' && object.gates.includes(gate)) {
    const path = `/spec/schedulingGates/${object.gates.indexOf(gate)}`;
    operations.push(
      { op: 'test', path: `${path}/name`, value: gate } as const,
      { op: 'remove', path } as const,
    );
  }
  if (object.admissionGates.includes(gate)) {
    const rest = object.admissionGates.filter((other) => other !== gate).join(',');
    operations.push(
      { op: 'test', path: ANNOTATION_PATH, value: object.admissionGatedBy } as const,
      rest
        ? ({ op: 'replace', path: ANNOTATION_PATH, value: rest } as const)
        : ({ op: 'remove', path: ANNOTATION_PATH } as const),
    );
  }
  return operations.length > 0 ? [jsonPatch(object, `Remove the gate ${gate}`, operations)] : [];
}

/** `onlyPods` limits the Pods that are touched. An empty list leaves just the job's own admission gate. */
export function planRelease(subject: Subject, gate: string, onlyPods?: readonly string[]): Plan {
  if (isKueueGate(gate)) {
    return refuse(
      `${gate} is Kueue's own gate. Removing it would skip quota, and Kueue deletes a Pod that loses it before admission.`,
    );
  }
  const { root } = subject;
  if (!root && !isPodGroup(subject) && admissionGatesOf(subject).includes(gate)) {
    return refuse(
      `This ${subject.kind} cannot be read. Removing the gate from its Workload alone would take quota without starting it.`,
    );
  }
  const chosen = onlyPods && new Set(onlyPods);
  const pods = subject.pods.filter((pod) => isLive(pod) && (!chosen || chosen.has(pod.uid)));
  const onJob = root && root.type !== 'Pod' ? removal(root, gate) : [];
  // Below a job, a Pod's copy of the annotation means nothing.
  const onPods = pods.flatMap((pod) =>
    root && root !== pod && !pod.gates.includes(gate) ? [] : removal(pod, gate),
  );
  if (onJob.length + onPods.length === 0) {
    return subject.podsSeen
      ? unchanged(`It does not have the gate ${gate}.`)
      : refuse('Its Pods cannot be seen.');
  }
  const gated = pods.filter(({ gates }) => gates.includes(gate));
  const others = sortedUnique([...admissionGatesOf(subject), ...gated.flatMap(({ gates }) => gates)]).filter(
    (other) => other !== gate,
  );
  return make(
    [...onJob, ...onPods],
    sentences(
      gated.length > 0
        ? `Lets ${count(gated.length, 'Pod')} through ${gate}.`
        : `Removes the admission gate ${gate}.`,
      others.length > 0 && `Still held by ${others.join(', ')}.`,
      gated.length > 0 &&
        isTemplateGate(subject, gate) &&
        'The gate is in the Pod template, so every new Pod gets it again.',
      'This cannot be undone.',
    ),
    { independent: true, irreversible: true },
  );
}
