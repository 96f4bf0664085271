const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** `45s`, `12m`, `3h 5m`, `12d`: a second unit only while the first is a single digit. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [unit, size] = UNITS[index] ?? ['s', 1];
  const whole = Math.floor(seconds / size);
  const [nextUnit, nextSize] = UNITS[index + 1] ?? ['s', 1];
  const rest = Math.floor((seconds % size) / nextSize);
  return size >= 3600 && whole < 10 && rest > 0 ? `${whole}${unit} ${rest}${nextUnit}` : `${whole}${unit}`;
}

const counts = new Intl.NumberFormat('en-US');
export const formatCount = (count: number) => counts.format(count);

/** `1 job`, `1,200 jobs`. */
export { count as plural } from '@/model/wording';

const times = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

/** In the reader's time zone, which it names. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : times.format(date);
}
