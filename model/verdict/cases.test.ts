import { describe, expect, test } from 'vitest';
import { CASES, caseObjects, mismatches } from '@/test/support/cases';
import { sourceOf } from '@/test/support/recorded';
import { redact } from '../objects/redact';

const rowsOf = (objects, now) => [...sourceOf(objects, Date.parse(now)).store.all()].map(({ row }) => row);

test.each(CASES)('$file: $row comes out as labelled', (expected) => {
  expect(mismatches(rowsOf(caseObjects(expected.file), expected.now), expected)).toEqual([]);
});

test.each([...new Map(CASES.map(({ file, now }) => [file, now]))])(
  '%s loses no verdict in a snapshot',
  (file, now) => {
    const objects = caseObjects(file);
    const redacted = objects.map(({ apiVersion, kind, ...rest }) =>
      JSON.parse(JSON.stringify({ ...redact(rest, { apiVersion, kind }), apiVersion, kind })),
    );
    expect(rowsOf(redacted, now)).toEqual(rowsOf(objects, now));
  },
);

describe('MultiKueue, one cluster at a time', () => {
  const { now } = CASES.at(-1);
  const row = (file, name, at = now) =>
    rowsOf(caseObjects(file), at).find((each) => each.name.includes(name));

  test('the manager points to the worker for a job that is not ready there', () => {
    expect(row('fleet/hub.json', 'bad-image-there')).toMatchObject({
      state: 'waiting',
      summary: expect.stringContaining('worker-1'),
    });
    expect(row('fleet/hub.json', 'bad-image-there', '2027-01-02T09:00:00Z')).toMatchObject({
      state: 'stuck',
      holder: 'worker-1',
      summary: expect.stringContaining('the cause shows only on that cluster'),
    });
    expect(row('fleet/hub.json', 'pod-runs-there')).toMatchObject({
      gates: [],
      pods: { running: 1, gated: 0 },
    });
  });

  test("a worker does not call its manager's Workload an orphan, nor offer to change it", () => {
    expect(row('fleet/worker.json', 'waits-there')).toMatchObject({
      reason: 'waiting-for-quota',
      remedy: null,
    });
    expect(row('fleet/worker.json', 'no-queue-there')).toMatchObject({
      reason: 'queue-missing',
      remedy: null,
    });
  });
});
