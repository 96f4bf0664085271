import fc from 'fast-check';
import { expect, test } from 'vitest';
import { yamlLines } from './yaml-lines';

test('finds keys, but not inside a block of text', () => {
  const lines = yamlLines('a:\n  - script: |\n      not: a key\n    count: 3\n  - http://b');
  expect(lines.map(({ key }) => key)).toEqual(['a:', 'script:', '', 'count:', '']);
});

test('highlighting never changes the text', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a: -|"\n\r#1'.split('')) }), (text) => {
      expect(
        yamlLines(text)
          .map(({ lead, key, value }) => lead + key + value)
          .join('\n'),
      ).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});
