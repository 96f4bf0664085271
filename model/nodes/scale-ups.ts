import type { ObjectEvent } from '../objects/types';
import type { Shape } from './shape';

const kindOfNode = ({ selectorKey, demand }: Shape) => `${selectorKey} ${[...demand.keys()].sort().join()}`;

/**
 * The scale-ups that Pods still wait for, by the kind of node. cluster-autoscaler writes its Event on the Pod that
 * triggered one, and none on a later Pod that will fit the same node.
 */
export class ScaleUps {
  private readonly triggers = new Map<string, ObjectEvent>();
  private latest = new Map<string, number>();

  /** `undefined` for an Event that is gone. */
  set(uid: string, event: ObjectEvent | undefined): void {
    if (event?.reason === 'TriggeredScaleUp') this.triggers.set(uid, event);
    else this.triggers.delete(uid);
  }

  /** `shapeOf` knows the Pods that have no node. Returns whether `latestFor` may now answer differently. */
  review(shapeOf: (podUid: string) => Shape | undefined): boolean {
    const before = this.latest;
    if (before.size + this.triggers.size === 0) return false;
    this.latest = new Map();
    for (const { about, at } of this.triggers.values()) {
      const shape = shapeOf(about);
      const kind = shape && kindOfNode(shape);
      if (kind) this.latest.set(kind, Math.max(at, this.latest.get(kind) ?? 0));
    }
    return before.size !== this.latest.size || [...before].some(([kind, at]) => this.latest.get(kind) !== at);
  }

  /** When a node was last asked for on behalf of a Pod with the same selectors and kinds of resource. */
  latestFor(shape: Shape): number | undefined {
    return this.latest.size > 0 ? this.latest.get(kindOfNode(shape)) : undefined;
  }
}
