import { expect, test } from 'vitest';
import { jobShowsEffect } from './effect';

const job = (fields) => ({ gates: [], notes: [], pods: { running: 0 }, evidence: { pods: [] }, ...fields });
const release = { action: 'release-gate', gate: 'g' };
const gated = (uid) => job({ gates: ['g'], evidence: { pods: [{ uid, gates: ['g'] }] } });

test.each([
  [
    'a hold whose Pods still run',
    { action: 'hold' },
    job({ activeness: 'suspended', pods: { running: 1 } }),
    false,
  ],
  [
    'a hold that still has quota',
    { action: 'hold' },
    job({ activeness: 'inactive', reason: 'stopping' }),
    false,
  ],
  ['a hold on a job that has gone', { action: 'hold' }, null, false],
  ['a hold that has stopped the job', { action: 'hold' }, job({ activeness: 'inactive' }), true],
  [
    'a job that is active but not requeued',
    { action: 'reactivate' },
    job({ reason: 'requeue-blocked' }),
    false,
  ],
  ['a release whose Pod keeps the gate', release, gated('chosen'), false],
  ['a release where only another Pod keeps it', release, gated('other'), true],
  ['a released Pod that is no longer a row', release, null, true],
  ['a deleted job that lingers', { action: 'delete' }, job({}), false],
])('%s', (_name, spec, watched, shown) => {
  expect(jobShowsEffect(spec, { pods: ['chosen'] }, watched)).toBe(shown);
});
