import type { OwnerRef, Slim } from '@/model/objects/types';
import { apiGroup, isKnownKind, kindId } from '@/model/resources';

/** Anyone who can create a Job can name any kind as its owner, and each kind costs a watch. */
const MAX_KINDS = 64;

interface OwnerKind {
  ref: OwnerRef;
  ownsWorkloads: boolean;
  /** So far seen only as the owner of Pods. */
  ofPodsOnly: boolean;
}

/** Learns from owner references which other kinds are worth watching. */
export class OwnerKinds {
  private readonly kinds = new Map<string, OwnerKind>();

  /** Whether this object taught us something. */
  learnFrom(object: Slim): boolean {
    const ref = 'controller' in object ? object.controller : undefined;
    if (!ref || (ref.apiVersion === 'batch/v1' && ref.kind === 'Job')) return false;
    const id = kindId(ref);
    const ownsWorkloads = object.type === 'Workload';
    const ofPodsOnly = object.type === 'Pod';
    // Deployments and the like own most Pods in a cluster, and never stand between a Pod and its Workload.
    const ordinary = ['', 'apps'].includes(apiGroup(ref.apiVersion));
    if (isKnownKind(id) || id === 'Secret.' || !ref.apiVersion || (ordinary && !ownsWorkloads)) return false;
    const known = this.kinds.get(id);
    if (
      known
        ? (known.ownsWorkloads || !ownsWorkloads) && (!known.ofPodsOnly || ofPodsOnly)
        : this.kinds.size >= MAX_KINDS
    )
      return false;
    this.kinds.set(id, { ref, ownsWorkloads: ownsWorkloads || known?.ownsWorkloads === true, ofPodsOnly });
    return true;
  }

  /** A Pod's owner matters only as a step towards another kind that owns Workloads. */
  wanted(): [string, OwnerKind][] {
    const all = [...this.kinds];
    return all.some(([, { ownsWorkloads }]) => ownsWorkloads)
      ? all
      : all.filter(([, { ofPodsOnly }]) => !ofPodsOnly);
  }
}
