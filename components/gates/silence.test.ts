import { expect, test } from 'vitest';
import { isSilent } from './silence';

const now = Date.parse('2027-01-01T12:00:00Z');
const ago = (minutes) => new Date(now - minutes * 60_000).toISOString();
const shut = { kueue: false, oldestSince: ago(60), lastRelease: null };

test.each([
  ['nothing passed while we watched', shut, ago(15), true],
  ['the last release is long ago', { ...shut, lastRelease: ago(20) }, ago(90), true],
  ['something passed lately', { ...shut, lastRelease: ago(5) }, ago(90), false],
  ['we have not watched for long', shut, ago(14), false],
  ['its first job came just now', { ...shut, oldestSince: ago(1) }, ago(90), false],
  ['it holds nothing', { ...shut, oldestSince: null }, ago(90), false],
  ["it is Kueue's", { ...shut, kueue: true }, ago(90), false],
  ['it is in a snapshot', shut, null, false],
])('silence of a gate when %s', (_, gate, observedSince, silent) => {
  expect(isSilent(gate, observedSince, now)).toBe(silent);
});
