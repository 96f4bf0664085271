import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from './watch-lines';

const events = fc.array(
  fc.string({ unit: 'binary' }).map((text) => JSON.stringify({ text })),
  { minLength: 1 },
);
const cuts = fc.array(fc.nat());
const RUNS = { seed: 8, numRuns: 500 };

async function read(bytes, offsets) {
  const ends = [...offsets.map((offset) => offset % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
  const chunks = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
  const lines = [];
  const failed = await readLines(Readable.from(chunks, { objectMode: false }), (line) =>
    lines.push(line),
  ).then(
    () => false,
    () => true,
  );
  return { lines, failed };
}

test('any chunking gives the same lines', () =>
  fc.assert(
    fc.asyncProperty(events, cuts, async (lines, offsets) => {
      expect(await read(Buffer.from(`${lines.join('\n')}\n`), offsets)).toEqual({ lines, failed: false });
    }),
    RUNS,
  ));

test('a stream that ends at any byte gives only whole lines, and fails if one was lost', () =>
  fc.assert(
    fc.asyncProperty(events, cuts, fc.nat(), async (lines, offsets, end) => {
      const whole = Buffer.from(`${lines.join('\n')}\n`);
      const bytes = whole.subarray(0, end % whole.length);
      const complete = bytes.filter((byte) => byte === 10).length;
      expect(await read(bytes, offsets)).toEqual({
        lines: lines.slice(0, complete),
        failed: bytes.length > 0 && bytes.at(-1) !== 10,
      });
    }),
    RUNS,
  ));
