import fc from 'fast-check';
import { expect, test } from 'vitest';
import { podRequests } from './objects/requests';
import { ResourceSum, exactQuantity, humanQuantity, parseQuantity } from './quantity';

test.each([
  ['1.5Gi', '1610612736'],
  ['1500m', '1.5'],
  ['1.', '1'],
  ['.5', '0.5'],
  ['1e3', '1000'],
  ['1E3', '1000'],
  ['1E', '1000000000000000000'],
  ['8Ei', '9223372036854775808'],
  ['-2k', '-2000'],
  ['0.1n', '0.000000001'],
  [2.5, '2.5'],
])('%s is exactly %s', (quantity, exact) => {
  expect(exactQuantity(parseQuantity(quantity))).toBe(exact);
});

test.each(['', '.', '1K', '1 Gi', 'Gi', '1e999', '0x10', null, {}])('%j is no quantity', (value) => {
  expect(parseQuantity(value)).toBeUndefined();
});

test('sums stay exact past 2^53', () => {
  expect(new ResourceSum().add({ memory: '8Ei' }).add({ memory: '1' }).toResources()).toEqual({
    memory: '9223372036854775809',
  });
});

test('quantities read well', () => {
  const shown = [
    ['memory', '1536Mi'],
    ['cpu', '0.25'],
    ['cpu', '12'],
    ['nvidia.com/gpu', '8'],
  ];
  expect(shown.map(([resource, quantity]) => humanQuantity(resource, quantity))).toEqual([
    '1.5 GiB',
    '250m',
    '12',
    '8',
  ]);
});

test('any text is refused, or survives being written and read again', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123456789.+-eEKMGikmn '.split('')), maxLength: 8 });
  fc.assert(
    fc.property(text, (quantity) => {
      const nanos = parseQuantity(quantity);
      fc.pre(nanos !== undefined && nanos < 10n ** 45n && nanos > -(10n ** 45n));
      expect(parseQuantity(exactQuantity(nanos))).toBe(nanos);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a Pod's requests count sidecars, the largest init step, limits and overhead", () => {
  const asks = (cpu, more) => ({ resources: { requests: { cpu } }, ...more });
  const spec = {
    initContainers: [asks('1', { restartPolicy: 'Always' }), asks('4')],
    containers: [asks('2'), { resources: { limits: { 'nvidia.com/gpu': 1 } } }],
    overhead: { cpu: '100m' },
  };
  expect(podRequests(spec)).toEqual({ cpu: '5.1', 'nvidia.com/gpu': '1' });
});
