import { parseQuantity } from '@/model/quantity';

export const toMilli = (quantity: string | number) => Number((parseQuantity(quantity) ?? 0n) / 1_000_000n);

/** The canonical form, in which Kueue writes messages and usage. */
export function toQuantity(resource: string, milli: number): string {
  if (milli % 1000 !== 0) return `${milli}m`;
  const units = milli / 1000;
  if (units === 0 || !/memory|storage|hugepages/.test(resource)) return String(units);
  const suffixes = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];
  const power = suffixes.findLastIndex((_, index) => units % 1024 ** index === 0);
  return `${units / 1024 ** power}${suffixes[power]}`;
}
