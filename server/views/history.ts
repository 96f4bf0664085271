import type { Overview } from '@/model/api/overview';
import type { Row } from '@/model/row';
import { STATES, type State } from '@/model/verdict/states';
import { iso } from '@/model/wording';

const MAX_SAMPLES = 120;
export const FIRST_SAMPLE_INTERVAL_MS = 5000;

/** Jobs by state over time. When full, it drops every other sample and slows down, so it never grows. */
export class StateHistory {
  private times: number[] = [];
  /** Per namespace, so that each user's chart can leave out what they may not see. */
  private readonly counts = new Map<string, Uint32Array>();
  private ticks = 0;
  private ticksPerSample = 1;

  /** Call at a steady interval. */
  tick(now: number, entries: Iterable<{ row: Row }>): void {
    if (this.ticks++ % this.ticksPerSample !== 0) return;
    if (this.times.length === MAX_SAMPLES) this.halve();
    const base = this.times.length * STATES.length;
    this.times.push(now);
    for (const { row } of entries) {
      const counts = this.counts.get(row.namespace) ?? new Uint32Array(MAX_SAMPLES * STATES.length);
      this.counts.set(row.namespace, counts);
      const slot = base + STATES.indexOf(row.state);
      counts[slot] = (counts[slot] ?? 0) + 1;
    }
  }

  samples(includes: (namespace: string) => boolean): Overview['history'] {
    const included = [...this.counts].filter(([namespace]) => includes(namespace));
    return this.times.map((time, sample) => {
      const total = (index: number) =>
        included.reduce((sum, [, counts]) => sum + (counts[sample * STATES.length + index] ?? 0), 0);
      return {
        at: iso(time),
        states: Object.fromEntries(STATES.map((state, index) => [state, total(index)])) as Record<
          State,
          number
        >,
      };
    });
  }

  private halve(): void {
    const width = STATES.length;
    this.times = this.times.filter((_, index) => index % 2 === 0);
    this.ticksPerSample *= 2;
    for (const [namespace, counts] of this.counts) {
      for (let kept = 0; kept < this.times.length; kept++)
        counts.copyWithin(kept * width, 2 * kept * width, (2 * kept + 1) * width);
      counts.fill(0, this.times.length * width);
      if (counts.every((count) => count === 0)) this.counts.delete(namespace);
    }
  }
}
