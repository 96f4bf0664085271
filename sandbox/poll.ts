import { setTimeout as sleep } from 'node:timers/promises';
import { SandboxError } from './error';

const INTERVAL_MS = 100;
const PATIENCE_MS = 180_000;

/** Repeats `check` until it is true. A rejection means "not yet", unless it is a SandboxError. */
export async function until(what: string, check: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  let cause = '';
  while (Date.now() < deadline) {
    try {
      if (await check()) return;
    } catch (error) {
      if (error instanceof SandboxError) throw error;
      cause = ` (${String(error)})`;
    }
    await sleep(INTERVAL_MS);
  }
  throw new SandboxError(`Gave up waiting for ${what}${cause}.`);
}
