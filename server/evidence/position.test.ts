import { expect, test } from 'vitest';
import { recorded } from '@/test/support/recorded';
import { positionOf } from './position';

const all = [...recorded().source().store.all()];
const job = all.find(({ row }) => row.name === 'strict-second');

// The client is a stand-in: the sandbox has no visibility server.
test("Kueue's own position wins where its visibility API answers", async () => {
  const path =
    '/apis/visibility.kueue.x-k8s.io/v1beta2/namespaces/queues/localqueues/strict/pendingworkloads';
  const items = [{ metadata: { name: job.subject.workloads[0].name }, positionInClusterQueue: 6 }];
  const answering = { get: async (asked) => ({ items: asked === path ? items : [] }) };
  expect(await positionOf(job, all, answering)).toMatchObject({ position: 7, estimated: false });
  expect(await positionOf(job, all, { get: () => Promise.reject(new Error('down')) })).toMatchObject({
    position: 2,
    estimated: true,
  });
});
