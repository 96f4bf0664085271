import { expect, test } from 'vitest';
import { batchesOf } from './action-api';

test.each([
  [0, 2],
  [100, 9],
])('6,000 targets with %i Pods each go in order, in requests that a proxy takes', (pods, requests) => {
  const targets = Array.from({ length: 6000 }, (_, index) => ({
    name: String(index).padStart(4, '0'),
    pods: Array.from({ length: pods }, () => 'x'.repeat(10)),
  }));
  const batches = batchesOf(targets);
  expect(batches.flat()).toEqual(targets);
  expect(batches).toHaveLength(requests);
  expect(Math.max(...batches.map((batch) => JSON.stringify(batch).length))).toBeLessThan(2 ** 20);
});
