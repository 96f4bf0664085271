import { type Filter, oneOf } from '@/model/api/query';

const MINUTE = 60_000;

/** Relative, so that a saved view still means the same tomorrow. */
export const AGES = {
  'under-15m': { label: 'Under 15 minutes', bound: 'createdAfter', minutes: 15 },
  'under-1h': { label: 'Under an hour', bound: 'createdAfter', minutes: 60 },
  'under-1d': { label: 'Under a day', bound: 'createdAfter', minutes: 1440 },
  'over-15m': { label: 'Over 15 minutes', bound: 'createdBefore', minutes: 15 },
  'over-1h': { label: 'Over an hour', bound: 'createdBefore', minutes: 60 },
  'over-1d': { label: 'Over a day', bound: 'createdBefore', minutes: 1440 },
  'over-7d': { label: 'Over a week', bound: 'createdBefore', minutes: 10_080 },
} as const;

export type AgeFilter = keyof typeof AGES;
export const AGE_FILTERS = Object.keys(AGES) as AgeFilter[];

export const parseAge = (text: string) => oneOf('age', text, AGE_FILTERS);

/** The bound moves once a minute, since each move costs a new snapshot. */
export const wholeMinute = (time: number) => Math.floor(time / MINUTE) * MINUTE;

export function ageBound(age: AgeFilter, now: number): Filter {
  const { bound, minutes } = AGES[age];
  return { [bound]: new Date(now - minutes * MINUTE).toISOString() };
}
