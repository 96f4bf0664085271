import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '@/model/api/stream';
import type { Sandbox } from '@/sandbox/sandbox';
import { ms, report, spread, timed } from './figures';
import { copyOfRecorded, load, namespaceName } from './population';
import { download, follow, type Product } from './product';

const STEADY_MS = 15_000;

/** A restarted API server has no history from before it started, so every watch gets 410 and lists again. */
export async function measureRelist(sandbox: Sandbox, product: Product): Promise<void> {
  let liveSince = Infinity;
  let rowsSent = 0;
  const close = await follow(`${product.url}/api/v1/stream?limit=500&state=stuck`, (event, data) => {
    if (event === 'status')
      liveSince = (JSON.parse(data) as Status).state === 'live' ? performance.now() : Infinity;
    if (event === 'delta') rowsSent += (JSON.parse(data) as { rows: unknown[] }).rows.length;
  });
  await sandbox.stopApiServer();
  await load(sandbox.etcdUrl, copyOfRecorded('completed', namespaceName(0), 'during-outage', 1));
  await sandbox.startApiServer();
  const samples: number[] = [];
  while (performance.now() - liveSince < STEADY_MS) {
    samples.push(await timed(() => download(`${product.url}/api/v1/jobs`)));
    await sleep(10);
  }
  close();
  report(
    'Requests during a relist',
    `${spread(samples)}, longest ${ms(Math.max(...samples))}; ${rowsSent} rows resent`,
  );
}
