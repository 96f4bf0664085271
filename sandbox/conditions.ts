import { isDeepStrictEqual } from 'node:util';
import { timestamp, type Condition, type Metadata } from './objects';

interface HasConditions {
  metadata: Metadata;
  status?: { conditions?: Condition[] };
}

export const conditionOf = (object: HasConditions, type: string) =>
  object.status?.conditions?.find((each) => each.type === type);

export const isTrue = (object: HasConditions, type: string) => conditionOf(object, type)?.status === 'True';

export const condition = (type: string, holds: boolean, reason: string, message: string): Condition => ({
  type,
  status: holds ? 'True' : 'False',
  reason,
  message,
});

/** The object with these status fields; the very same object if that changes nothing. */
export function withStatus<T extends HasConditions>(object: T, fields: NonNullable<T['status']>): T {
  const current = new Map(Object.entries(object.status ?? {}));
  const same = Object.entries(fields).every(([name, value]) => isDeepStrictEqual(current.get(name), value));
  return same ? object : { ...object, status: { ...object.status, ...fields } };
}

/** Sets conditions and leaves the others alone. The transition time moves only with the status. */
export function withConditions<T extends HasConditions>(object: T, now: number, ...wanted: Condition[]): T {
  return wanted.reduce((result, next) => {
    const old = conditionOf(result, next.type);
    if (old?.status === next.status && old.reason === next.reason && old.message === next.message)
      return result;
    const stamped = {
      ...next,
      lastTransitionTime: old?.status === next.status ? old.lastTransitionTime : timestamp(now),
      observedGeneration: object.metadata.generation,
    };
    const all = result.status?.conditions ?? [];
    const conditions = old ? all.map((each) => (each === old ? stamped : each)) : [...all, stamped];
    return { ...result, status: { ...result.status, conditions } };
  }, object);
}
