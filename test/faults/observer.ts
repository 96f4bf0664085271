import { expect, onTestFinished } from 'vitest';
import { startGatehouse } from '../support/gatehouse';
import { comparable, freshRows } from './fresh-list';
import { startProxy } from './proxy';

/** A Gatehouse behind a fault proxy, and a client of its stream, for the length of one test. */
export async function observe(sandbox, { user, grace = 600, watchSeconds = 55, ...options } = {}) {
  const proxy = await startProxy(sandbox, user);
  const server = await startGatehouse(
    { kubeconfig: proxy.kubeconfig, grace, ...options },
    { watchSeconds, rediscoverMs: 1000 },
  );
  const stream = server.stream('limit=500');
  onTestFinished(async () => {
    stream.close();
    await server.stop();
    await proxy.stop();
  });
  const status = () => stream.latest.status;
  const sent = (wanted) => stream.events.filter(({ event }) => event === wanted).map(({ body }) => body);
  await expect.poll(() => status()?.state).toBe('live');
  return {
    proxy,
    server,
    stream,
    status,
    sent,
    row: (name) => stream.page.rows.find((row) => row.name === name),
    /** Every row that the client was ever sent. */
    everSent: () => [...sent('snapshot'), ...sent('delta')].flatMap(({ rows }) => rows),
    expectStale: async () => {
      await expect.poll(() => status().state).toBe('stale');
      const { staleSince, now, problem } = status();
      expect(Date.parse(staleSince)).toBeLessThanOrEqual(Date.parse(now));
      expect(problem).toMatch(/\w/);
    },
    expectFresh: async () => {
      await expect.poll(status).toMatchObject({ state: 'live', staleSince: null, problem: null, gaps: [] });
      const fresh = await freshRows(sandbox, grace);
      await expect.poll(() => comparable(stream.page.rows)).toEqual(fresh);
    },
  };
}
