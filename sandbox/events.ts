import { timestamp, type Pod } from './objects';
import type { Write } from './reconciler';

interface PodEvent {
  component: string;
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

const REPEAT_MS = 120_000;

/** Returns a function that records an Event on a Pod, and counts it up every two minutes for as long as it is called. */
export function eventRecorder(): (pod: Pod, event: PodEvent, now: number) => Write[] {
  const recorded = new Map<string, { first: number; last: number; count: number }>();
  return ({ metadata: { namespace, name, uid } }, { component, ...event }, now) => {
    const key = `${uid}.${event.reason.toLowerCase()}`;
    const { first = now, last = -Infinity, count = 0 } = recorded.get(key) ?? {};
    if (now - last < REPEAT_MS) return [];
    recorded.set(key, { first, last: now, count: count + 1 });
    const object = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: key },
      involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid },
      source: { component },
      firstTimestamp: timestamp(first),
      lastTimestamp: timestamp(now),
      count: count + 1,
      ...event,
    };
    // An update of an Event that does not exist creates it.
    return [{ verb: 'update', object }];
  };
}
