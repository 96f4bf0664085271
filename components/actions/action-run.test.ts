import { expect, test } from 'vitest';
import { ActionRun } from './action-run';

const previews = (count) =>
  Array.from({ length: count }, (_, index) => ({
    namespace: 'a',
    kind: 'Job',
    name: `job-${index}`,
    uid: `uid-${index}`,
    pods: [`pod-${index}`],
    outcome: 'previewed',
    message: '',
    changes: [],
  }));

function runOf(count, { onSend = () => {}, showsEffect = async () => true } = {}) {
  const sent = [];
  let time = 0;
  const run = new ActionRun(previews(count), {
    async send(targets) {
      sent.push(...targets);
      onSend(run);
      return targets.map((target) => ({ ...target, outcome: 'applied', message: '', changes: [] }));
    },
    showsEffect,
    nextChange: async () => void (time += 10_000),
    now: () => time,
  });
  const having = (standing) => run.state.entries.filter((entry) => entry.standing === standing).length;
  return { run, sent, having };
}

test('sends exactly the previewed UIDs and Pods', async () => {
  const { run, sent } = runOf(1);
  await run.start();
  expect(sent).toEqual([{ namespace: 'a', kind: 'Job', name: 'job-0', uid: 'uid-0', pods: ['pod-0'] }]);
});

test('cancel keeps the results of the batch in flight, and retry sends only the rest', async () => {
  let cancels = 1;
  const { run, sent, having } = runOf(120, { onSend: (running) => cancels-- > 0 && running.cancel() });
  await run.start();
  expect([having('done'), having('cancelled')]).toEqual([50, 70]);
  await run.retry();
  expect(having('done')).toBe(120);
  expect(sent.map(({ uid }) => uid)).toEqual(previews(120).map(({ uid }) => uid));
});

test('what the cluster does not show, or cannot be asked about, is never done', async () => {
  const showsEffect = async ({ uid }) =>
    uid === 'uid-2' ? Promise.reject(new Error('Down.')) : uid === 'uid-0';
  const { run } = runOf(3, { showsEffect });
  await run.start();
  expect(run.state.entries.map(({ standing }) => standing)).toEqual(['done', 'unseen', 'unseen']);
});
