/** From sending a patch to receiving its effect, beside a bare watch on the same object. */
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '@/sandbox/sandbox';
import { Reflector } from '@/server/kube/reflector';
import { startChurn } from './churn';
import { percentile, report, size, spread } from './figures';
import { namespaceName, type Stored } from './population';
import { follow, type Product } from './product';

export const PROBE = 'a-probe';
const PROBE_PATH = `/apis/batch/v1/namespaces/${namespaceName(0)}/jobs`;
const SAMPLES = 150;
const PAUSE_MS = 60;

/** The probe sorts first by name, and matches each of these. */
const QUERIES = Array.from({ length: 20 }, (_, index) => {
  const namespaces = [0, 1 + (index % 10), 11 + index].map(namespaceName).join(',');
  return (
    [
      'sort=name',
      `sort=name&namespace=${namespaces}`,
      `sort=name&kind=Job&limit=${50 + index}`,
      `sort=name&q=a&namespace=${namespaces}`,
    ][index % 4] + `&offset=0&createdAfter=2000-01-01T00:00:${10 + index}Z`
  );
});

export interface Load {
  perSecond: number;
  streams: number;
  headers?: Record<string, string>;
  /** What the churned Pods turn to, from running. */
  otherPhase?: string;
  samples?: number;
  label?: string;
}

let parallelism = 1;

export async function measureLatency(
  sandbox: Sandbox,
  product: Product,
  pods: readonly Stored[],
  { perSecond, streams, headers, otherPhase, samples: rounds = SAMPLES, label }: Load,
) {
  const [ours, bare, bytes]: [number[], number[], number[]] = [[], [], []];
  let round = { sentAt: 0, marker: '', waiting: 0, done: () => {} };
  const arrived = (samples: number[]) => {
    samples.push(performance.now() - round.sentAt);
    if (--round.waiting === 0) round.done();
  };
  const closers = await Promise.all(
    Array.from({ length: streams }, (_, index) =>
      follow(
        `${product.url}/api/v1/stream?${streams > 1 ? QUERIES[index % QUERIES.length] : 'sort=name'}`,
        (event, data) => {
          if (event !== 'delta' || !round.marker || !data.includes(round.marker)) return;
          bytes.push(data.length);
          arrived(ours);
        },
        headers,
      ),
    ),
  );
  // One reader that never reads, which must delay nobody.
  const stalled =
    streams > 1
      ? get(`${product.url}/api/v1/stream?limit=500&state=running`, { headers }, (response) =>
          response.pause(),
        ).on('error', () => {})
      : undefined;
  let listed = () => {};
  const sink = {
    upsert: (_: unknown, from: string) => from === 'watch' && arrived(bare),
    remove() {},
    listed: () => listed(),
  };
  const watch = new Reflector(sandbox.client, PROBE_PATH, sink, {
    selectors: { fieldSelector: `metadata.name=${PROBE}` },
  }).start();
  await new Promise<void>((resolve) => (listed = resolve));

  const stopChurn = startChurn(sandbox.etcdUrl, pods, perSecond, otherPhase);
  for (let sample = 0; sample < rounds; sample++) {
    await sleep(PAUSE_MS);
    // No other job wants this many Pods.
    const wanted = 20_000 + ++parallelism;
    await new Promise<void>((done, fail) => {
      round = { sentAt: performance.now(), marker: `"wanted":${wanted},`, waiting: streams + 1, done };
      sandbox.client.patch(`${PROBE_PATH}/${PROBE}`, 'merge', { spec: { parallelism: wanted } }).catch(fail);
    });
  }
  const rate = await stopChurn();
  watch.stop();
  stalled?.destroy();
  closers.forEach((close) => close());
  const what = `Patch to change, ${rate > 0 ? `${rate} Pod updates/s` : 'quiet'}${streams > 1 ? `, ${streams} streams` : ''}`;
  report(
    label ? `${what}, ${label}` : what,
    `${spread(ours)}, ${size(percentile(bytes, 0.5))}`,
    `bare watch ${spread(bare)}`,
  );
}
