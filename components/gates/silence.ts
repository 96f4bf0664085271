import type { GateLine } from '@/model/api/gates';

export const SILENT_AFTER_MS = 15 * 60_000;

/**
 * Whether we watched something wait that long while the gate let nothing through.
 * Kueue's gates stay shut for as long as quota is short, so their silence says nothing.
 */
export function isSilent(
  gate: Pick<GateLine, 'kueue' | 'oldestSince' | 'lastRelease'>,
  observedSince: string | null,
  now: number,
): boolean {
  if (gate.kueue || !gate.oldestSince || !observedSince) return false;
  const since = Math.max(Date.parse(gate.oldestSince), Date.parse(gate.lastRelease ?? observedSince));
  return now - since >= SILENT_AFTER_MS;
}
