import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '@/sandbox/sandbox';
import { startProxy } from './faults/proxy';
import { SOAK_GRACE_SECONDS, soak } from './faults/soak';
import { startGatehouse } from './support/gatehouse';

test('through random changes and faults, a stream client ends each round equal to a fresh list', async () => {
  const sandbox = await startSandbox({ controllers: false });
  onTestFinished(() => sandbox.stop());
  const proxy = await startProxy(sandbox);
  onTestFinished(() => proxy.stop());
  const server = await startGatehouse(
    { kubeconfig: proxy.kubeconfig, grace: SOAK_GRACE_SECONDS },
    { watchSeconds: 3 },
  );
  onTestFinished(() => server.stop());

  const { rows } = await soak({ sandbox, proxy, url: server.url, seed: 7, goOn: (round) => round < 8 });
  expect(rows).toBeGreaterThan(20);
});
