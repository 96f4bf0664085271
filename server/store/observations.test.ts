import { expect, test } from 'vitest';
import { slimJob } from '@/model/objects/job';
import { NOW, ago, recorded } from '@/test/support/recorded';
import { Observations } from './observations';

function afterWritesBy(...managers) {
  const job = recorded().job('two-writers');
  const observations = new Observations();
  managers.forEach((manager, index) => {
    const before = slimJob(job);
    job.metadata.managedFields.find((entry) => entry.manager === manager).time = ago(60 - index);
    observations.objectChanged(before, slimJob(job), NOW);
  });
  return (now) => observations.isFlapping(job.metadata.uid, now);
}

test('a status flaps while two controllers take turns, and not after one handover', () => {
  const [builtIn, runner] = ['kube-controller-manager', 'batch-runner'];
  const turns = afterWritesBy(builtIn, runner, builtIn, runner);
  expect([turns(NOW), turns(NOW + 3_600_000)]).toEqual([true, false]);
  expect(afterWritesBy(builtIn, builtIn, builtIn, builtIn)(NOW)).toBe(false);
});
