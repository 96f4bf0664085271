/** Reads what a scheduler wrote on a Pod that it could not place. */
import { isLive } from '../objects/pod';
import type { Pod } from '../objects/types';
import { isTroubleTaint } from './node';

export const isRefused = (pod: Pod) =>
  pod.unschedulable !== undefined && !pod.node && pod.gates.length === 0 && isLive(pod);

export interface Refusal {
  /** The message without its part on preemption. */
  words: string;
  /** It gives only causes that the fit models. */
  isModelled: boolean;
  /** What the message alone proves: that no Pod's ending would make room. */
  proves: 'no-node-fits' | 'nodes-unavailable' | undefined;
}

const NO_NODES = /^(no nodes available to schedule pods|0\/0 nodes are available)/;
const TALLY = /^(?:0\/(\d+)|all) nodes are (?:un)?available: (.*?)\.*$/s;
const PREEMPTION = /\.? ((no new claims to deallocate|still not schedulable), )?preemption: .*$/s;
const NO_ROOM = /^(Insufficient \S+|Too many pods|node\(s\) (resource fit failed|pod number exceeded))$/;
const CORDON = /^node\(s\) were unschedulable$/;
const TAINT = /^node\(s\) had (?:untolerated taint|taints?)(?: \{([^:}]*))?/;
const SELECTOR =
  /^node\(s\) didn't (match (Pod's )?node (affinity|selector)|satisfy plugin\(s\) \[NodeAffinity\])/;
const CONTROL_PLANE = /^node-role\.kubernetes\.io\/(control-plane|master)$/;
const VOLUME =
  /^node\(s\) (had volume node affinity conflict|didn't match PersistentVolume's node affinity|didn't find available persistent volumes to bind|had no available volume zone)$/;

const taintOf = (cause: string) => TAINT.exec(cause)?.[1] ?? '';
const isTrouble = (cause: string) => CORDON.test(cause) || isTroubleTaint(taintOf(cause));

/** Parts such as `2 Insufficient cpu`. */
function tallyOf(words: string) {
  const [, nodes, tally] = TALLY.exec(words) ?? [];
  const parts = tally?.split(/, (?=\d+ )/) ?? [];
  return { nodes, parts, causes: parts.map((part) => part.replace(/^\d+ /, '')) };
}

/** The scheduler's words on the Pod's volumes, if they rule out every node that the Pod may use. */
export function volumeRefusal(message: string): string | undefined {
  const { parts, causes } = tallyOf(message.replace(PREEMPTION, ''));
  // A node that was refused as full or in trouble may yet do.
  const isLasting = (cause: string) =>
    VOLUME.test(cause) || SELECTOR.test(cause) || (TAINT.test(cause) && !isTrouble(cause));
  return causes.every(isLasting) ? parts[causes.findIndex((cause) => VOLUME.test(cause))] : undefined;
}

export function readRefusal(message: string): Refusal {
  const words = message.replace(PREEMPTION, '');
  if (NO_NODES.test(words)) return { words, isModelled: true, proves: 'no-node-fits' };
  const { nodes, causes } = tallyOf(words);
  const isModelled =
    causes.length > 0 &&
    causes.every((cause) => [NO_ROOM, CORDON, TAINT, SELECTOR].some((pattern) => pattern.test(cause)));
  if (!isModelled) return { words, isModelled, proves: undefined };
  if (causes.some((cause) => NO_ROOM.test(cause))) {
    // Preemption is "not helpful" on a node that is too small, and finds "no victims" on one that is only full.
    const tooSmall = message.includes(`available: ${nodes} Preemption is not helpful`);
    return { words, isModelled, proves: tooSmall ? 'no-node-fits' : undefined };
  }
  const ofWorkers = causes.filter((cause) => !CONTROL_PLANE.test(taintOf(cause)));
  const allInTrouble = ofWorkers.length > 0 && ofWorkers.every(isTrouble);
  return { words, isModelled, proves: allInTrouble ? 'nodes-unavailable' : 'no-node-fits' };
}
