import type { Subject } from '../join/subject';
import type { Reason } from './reasons';

/** A rule's answer, before the grace period is applied. */
export interface Finding {
  reason: Reason;
  summary: string;
  /** What to say while the cause is younger than the grace period. */
  meanwhile?: string;
  holder?: string | undefined;
  since: number;
  /** The cause has no timestamp: `since` is only the earliest that it can have begun. */
  undated?: boolean;
  /** When the answer changes by the clock alone. */
  until?: number | undefined;
}

export type Rule = (subject: Subject, now: number) => Finding | undefined;

/** `since` for a cause whose timestamp may be missing. */
export const dated = (at: number | undefined, earliest: number) =>
  at === undefined ? { since: earliest, undated: true } : { since: at };

export function latest(times: Iterable<number | undefined>): number {
  let result = 0;
  for (const time of times) if (time !== undefined && time > result) result = time;
  return result;
}
