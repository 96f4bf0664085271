import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ListSplitter } from './list-splitter';

const tricky = fc.string({
  unit: fc.constantFrom('"', '\\', '{', '}', '[', ']', ',', 'é', '"managedFields":['),
});
const value = fc.oneof(tricky, fc.jsonValue({ maxDepth: 3 }));
const item = fc.record({
  metadata: fc.record({ name: tricky, managedFields: fc.array(value), finalizers: fc.array(value) }),
  spec: value,
});

test('however a list is cut into chunks, its items and envelope come out whole', () => {
  fc.assert(
    fc.property(
      fc.array(item),
      tricky,
      fc.boolean(),
      fc.integer({ min: 1, max: 200 }),
      fc.nat(1),
      (items, token, skip, size, indent) => {
        const text = JSON.stringify({ kind: token, items, metadata: { continue: token } }, null, indent);
        const seen = [];
        const splitter = new ListSplitter((json) => seen.push(JSON.parse(json)), skip);
        const bytes = Buffer.from(text);
        for (let start = 0; start < bytes.length; start += size)
          splitter.feed(bytes.subarray(start, start + size));
        const compared = (each) =>
          skip ? { ...each, metadata: { ...each.metadata, managedFields: [] } } : each;
        expect(seen.map(compared)).toEqual(JSON.parse(text).items.map(compared));
        expect(JSON.parse(splitter.envelope)).toEqual({
          kind: token,
          items: [],
          metadata: { continue: token },
        });
      },
    ),
    { seed: 8, numRuns: 500 },
  );
});

test('managed fields are skipped on request', () => {
  const seen = [];
  new ListSplitter((json) => seen.push(json), true).feed(
    Buffer.from('{"items":[{"metadata":{"managedFields":[{"a":[1]}],"name":"x"}}]}'),
  );
  expect(seen).toEqual(['{"metadata":{"managedFields":[],"name":"x"}}']);
});
