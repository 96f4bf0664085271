import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { QUEUE_LABEL, RECREATED_FROM } from '@/model/names';
import { job, namespace, pod } from '@/sandbox/samples';
import { startSandbox } from '@/sandbox/sandbox';
import { startBin } from './faults/bin';
import { observe } from './faults/observer';
import { afterActing, blackHole, isWrite, plainText, refuse, reset, startProxy, when } from './faults/proxy';
import { asOperator } from './support/cluster';
import { targetOf } from './support/gatehouse';

let sandbox;
const { create, list, read } = asOperator(() => sandbox);
let count = 0;
const newNamespace = async () => (await create(namespace(`team-${++count}`))).metadata.name;

beforeAll(async () => {
  sandbox = await startSandbox({ controllers: false });
});
afterAll(() => sandbox?.stop());

test.each([
  ['a 500', refuse(500, 'etcdserver: request timed out'), false],
  ['a reset', reset, false],
  ['a 200 from a sign-in page', plainText(200, '<html>Sign in</html>'), false],
  ['a 200 in JSON from something else', plainText(200, '{"ok":true}'), false],
  ['an answer that is lost', afterActing(reset), true],
  ['a 504 after the write', afterActing(plainText(504, 'upstream timed out')), true],
])(
  'after %s an action is not reported as applied, and repeating it ends well',
  async (_name, fault, written) => {
    const target = await create(job(await newNamespace(), 'train', { suspend: false }));
    const { proxy, server } = await observe(sandbox);
    proxy.fault = when(isWrite, fault);
    const result = await server.act('hold', target);
    expect(result).toMatchObject({ outcome: 'failed', message: expect.stringContaining('may or may not') });
    expect((await read(target)).spec.suspend).toBe(written);
    proxy.heal();
    expect((await server.act('hold', target)).outcome).toMatch(written ? /applied|unchanged/ : /applied/);
    expect((await read(target)).spec.suspend).toBe(true);
  },
);

describe('the built bin is killed with SIGKILL', () => {
  const post = async ({ url }, body) => {
    const headers = { 'Content-Type': 'application/json' };
    return (
      await (
        await fetch(`${url}/api/v1/actions`, { method: 'POST', headers, body: JSON.stringify(body) })
      ).json()
    ).results;
  };

  /** Lets `writes` writes reach the API server and kills the bin before it hears of the last. Then starts another. */
  async function killAfter(writes, request) {
    const proxy = await startProxy(sandbox);
    onTestFinished(() => proxy.stop());
    const doomed = await startBin(['--kubeconfig', proxy.kubeconfig]);
    onTestFinished(doomed.kill);
    let seen = 0;
    proxy.fault = when(isWrite, (call) => {
      if (++seen < writes) return call.forward();
      return seen === writes ? afterActing(doomed.kill)(call) : writes === 0 ? doomed.kill() : blackHole();
    });
    await expect(post(doomed, request)).rejects.toThrow('fetch failed');
    const { server } = await observe(sandbox);
    return server;
  }

  test('during a bulk release: repeating it finishes, and other gates stay', async () => {
    const ns = await newNamespace();
    const gates = ['example.com/release', 'example.com/keep'];
    const pods = await sandbox.create(
      Array.from({ length: 40 }, (_, index) => pod(ns, `pod-${index}`, { gates })),
    );
    const request = { action: 'release-gate', gate: gates[0], targets: pods.map(targetOf) };
    const gatesNow = async () =>
      (await list('v1', 'Pod', ns)).map(({ spec }) => spec.schedulingGates.map(({ name }) => name).join());

    const server = await killAfter(10, request);
    expect(new Set(await gatesNow())).toEqual(new Set([gates.join(), gates[1]]));
    const outcomes = (await post(server, request)).map(({ outcome }) => outcome);
    expect(new Set(outcomes)).toEqual(new Set(['applied', 'unchanged']));
    expect(await gatesNow()).toEqual(pods.map(() => gates[1]));
  });

  test.each([
    ['before any write', 0, 1],
    ['once the copy exists', 1, 2],
    ['once the original is deleted', 2, 1],
    ['once the copy is finished', 3, 1],
  ])('during recreate, %s: one Job can run, and repeating it finishes', async (_name, writes, jobsLeft) => {
    const ns = await newNamespace();
    const original = await create(
      job(ns, 'train', { managedBy: 'example.com/gone', suspend: false, labels: { team: 'a' } }),
    );
    const request = { action: 'recreate', managedBy: 'example.com/runner', targets: [targetOf(original)] };
    const jobs = () => list('batch/v1', 'Job', ns);

    const server = await killAfter(writes, request);
    expect(await jobs()).toHaveLength(jobsLeft);
    const runnable = (await jobs()).filter(
      ({ spec, metadata }) => !spec.suspend || metadata.labels[QUEUE_LABEL],
    );
    expect(runnable.length).toBeLessThanOrEqual(1);

    const [result] = await post(server, request);
    expect(result.outcome).toBe(writes === 3 ? 'unchanged' : 'applied');
    const [copy, ...others] = await jobs();
    expect(others).toEqual([]);
    expect(copy).toMatchObject({
      metadata: { labels: { team: 'a' } },
      spec: { managedBy: request.managedBy, suspend: false },
    });
    expect(copy.spec.template.spec).toEqual(original.spec.template.spec);
    expect(copy.metadata.annotations?.[RECREATED_FROM]).toBeUndefined();
  });
});
