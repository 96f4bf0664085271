import { firstLine } from '@/model/errors';
import type { Pages } from '../http/pages';
import type { Running } from './serve';

/** Leaves the first moments after the lists to whoever is already waiting on the API. */
const WARM_UP_DELAY_MS = 300;

/** Announces the server, and keeps the process alive until a signal or a fault. */
export function runUntilSignal(running: Running, pages: Pages, afterStop?: () => Promise<void>): void {
  // Next adds handlers that log and carry on, which would leave a dead controller looking healthy.
  for (const event of ['uncaughtException', 'unhandledRejection'] as const) {
    process.on(event, (error: unknown) => {
      console.error(
        JSON.stringify({ level: 'fatal', msg: firstLine(error), stack: (error as Error | undefined)?.stack }),
      );
      process.exit(1);
    });
  }
  let stopping = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      // npm passes on a signal that the terminal has also sent us.
      if (stopping) return;
      stopping = true;
      void running
        .stop()
        .then(afterStop)
        .then(() => process.exit(0));
    });
  }
  const announcement = `Gatehouse is at ${running.url}`;
  // In a Pod both outputs become one log, in which every line must be JSON.
  console.log(
    process.env.KUBERNETES_SERVICE_HOST ? JSON.stringify({ level: 'info', msg: announcement }) : announcement,
  );
  void running.source.ready.then(() => setTimeout(() => void pages.warmUp(), WARM_UP_DELAY_MS));
}
