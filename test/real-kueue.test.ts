/** What the Kueue stand-in lacks. Runs only with KUEUE_BIN; see docs/sandbox.md. */
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  admissionCheck,
  clusterQueue,
  flavor,
  job,
  localQueue,
  namespace,
  pathOf,
  pod,
  priorityClass,
  queuePair,
  resourceGroup,
} from '@/sandbox/samples';
import { createCertificate, startSandbox } from '@/sandbox/sandbox';
import { asOperator, conditionOf, webhookConfiguration } from './support/cluster';
import { startGatehouse } from './support/gatehouse';

const K = 'kueue.x-k8s.io/';
const HELD = { [`${K}active`]: 'false' };
const RUNNING = { state: 'running' };
let sandbox;
let gatehouse;
const { create, read, exists, patch, list, workloadOf, workloads, shell } = asOperator(() => sandbox);

const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 100 });
const patchStatus = (object, status) => sandbox.client.patch(`${pathOf(object)}/status`, 'merge', { status });

/** A test with a namespace and a queue `main` of its own. Its stream may show no stuck reason but those in `stuck`. */
function scenario(ns, title, stuck, body) {
  test.concurrent(`${title}`, async (context) => {
    await sandbox.create(
      namespace(ns),
      queuePair(ns, 'main', { cpu: 4, preemption: { withinClusterQueue: 'LowerPriority' } }),
    );
    await until(
      async () => conditionOf((await list(`${K}v1beta2`, 'LocalQueue', ns))[0], 'Active')?.status === 'True',
    );
    const stream = gatehouse.stream(`namespace=${ns}`);
    await until(() => stream.page);
    const seen = () => stream.events.flatMap(({ body }) => body.rows ?? []);
    // Concurrent tests must each poll through their own context.
    const { poll } = context.expect;
    const shows = (object, fields) => poll(() => gatehouse.row(object)).toMatchObject(fields);
    const does = async (action, object, more, result = { outcome: 'applied' }) =>
      expect(await gatehouse.act(action, object, more)).toMatchObject(result);
    try {
      await body({ ns, poll, shows, does, seen });
    } finally {
      stream.close();
    }
    expect(seen().filter(({ state, reason }) => state === 'stuck' && !stuck.includes(reason))).toEqual([]);
  });
}

const group = (ns) => ({ kind: 'PodGroup', metadata: { namespace: ns, name: 'ring' } });
const member = (ns, name, { annotations, ...options } = {}) =>
  pod(ns, name, {
    queue: 'main',
    labels: { [`${K}pod-group-name`]: 'ring' },
    annotations: { [`${K}pod-group-total-count`]: '2', ...annotations },
    ...options,
  });

const elastic = (ns, name, options) =>
  job(ns, name, {
    queue: 'main',
    completions: 100,
    annotations: { [`${K}elastic-job`]: 'true' },
    ...options,
  });
const scale = (object, parallelism) => patch(object, { spec: { parallelism } });

async function queueWithCheck(ns) {
  const check = await create(admissionCheck(ns));
  const lastTransitionTime = new Date().toISOString();
  await patchStatus(check, {
    conditions: [{ type: 'Active', status: 'True', reason: 'Active', message: '', lastTransitionTime }],
  });
  await sandbox.create(
    queuePair(ns, 'checked', { admissionChecksStrategy: { admissionChecks: [{ name: ns }] } }),
  );
  await until(async () => conditionOf(await read(localQueue(ns, 'checked')), 'Active')?.status === 'True');
  return async (owner, state) =>
    patchStatus(await workloadOf(owner), {
      admissionChecks: [{ name: ns, state, message: state, lastTransitionTime }],
    });
}

describe.runIf(process.env.KUEUE_BIN)('on a real Kueue', () => {
  beforeAll(async () => {
    sandbox = await startSandbox();
    const webhookCertDir = join(sandbox.dir, 'gatehouse-webhook');
    const { caBundle } = await createCertificate(webhookCertDir);
    const { kubeconfig } = sandbox;
    gatehouse = await startGatehouse({
      kubeconfig,
      controller: true,
      grace: 30,
      webhookPort: 0,
      webhookCertDir,
    });
    await sandbox.create(
      priorityClass('high', 100),
      priorityClass('top', 200),
      webhookConfiguration(gatehouse.webhookPort, caBundle),
    );
  });
  afterAll(async () => {
    await gatehouse?.stop();
    await sandbox?.stop();
  });

  scenario(
    'group',
    'a pod group fills up, runs, replaces a failed Pod and succeeds',
    ['pod-group-incomplete'],
    async ({ ns, shows }) => {
      await create(member(ns, 'a', { runSeconds: 5 }));
      await shows(group(ns), { reason: 'starting', summary: expect.stringContaining('1 of the 2') });
      await create(member(ns, 'b', { runSeconds: 2, exitCode: 1 }));
      await shows(group(ns), RUNNING);
      await shows(group(ns), { reason: 'pod-group-incomplete', pods: { failed: 1, succeeded: 1 } });
      await create(member(ns, 'c', { runSeconds: 2 }));
      await shows(group(ns), { state: 'succeeded' });
    },
  );

  scenario('unretriable', 'a pod group that may not be retried fails', [], async ({ ns, shows }) => {
    const annotations = { [`${K}retriable-in-group`]: 'false' };
    await sandbox.create(
      member(ns, 'a', { runSeconds: 3 }),
      member(ns, 'b', { runSeconds: 1, exitCode: 1, annotations }),
    );
    await shows(group(ns), { state: 'failed' });
  });

  scenario(
    'gated-group',
    'a gated pod group is released, and deleted with its Workload',
    [],
    async ({ ns, poll, shows, does }) => {
      const admissionGates = ['example.com/a', 'example.com/b'];
      await sandbox.create(member(ns, 'a', { admissionGates }), member(ns, 'b', { admissionGates }));
      await shows(group(ns), { reason: 'admission-gated', activeness: 'pending', gates: admissionGates });
      await does('release-gate', group(ns), { gate: 'example.com/a' });
      await shows(group(ns), { holder: 'example.com/b' });
      await does('release-gate', group(ns), { gate: 'example.com/b' });
      await shows(group(ns), { ...RUNNING, pods: { running: 2 } });
      await does('hold', group(ns), {}, { outcome: 'refused' });
      await does('delete', group(ns));
      await poll(async () => [...(await list('v1', 'Pod', ns)), ...(await workloads(ns))]).toEqual([]);
    },
  );

  scenario(
    'evicted-group',
    'a preempted pod group lacks its Pods',
    ['pod-group-incomplete'],
    async ({ ns, poll, shows, does }) => {
      await sandbox.create(member(ns, 'a', { cpu: 2 }), member(ns, 'b', { cpu: 2 }));
      await shows(group(ns), { pods: { running: 2 } });
      await shows(
        await create(job(ns, 'urgent', { queue: 'main', cpu: 4, priorityClass: 'high', runSeconds: 3 })),
        { state: 'succeeded' },
      );
      await shows(group(ns), { reason: 'pod-group-incomplete' });
      await does('delete', group(ns));
      await poll(async () => (await workloads(ns)).map(({ metadata }) => metadata.name)).not.toContain(
        'ring',
      );
      await poll(() => exists(member(ns, 'a'))).toBe(false);
    },
  );

  scenario(
    'elastic',
    'an elastic Job grows, outgrows its quota, and is held and resumed',
    [],
    async ({ ns, shows, does }) => {
      await shows(await create(job(ns, 'other', { queue: 'main' })), RUNNING);
      const train = await create(elastic(ns, 'train'));
      await shows(train, RUNNING);
      await scale(train, 2);
      await shows(train, { ...RUNNING, pods: { running: 2 } });
      await scale(train, 4);
      await shows(train, { ...RUNNING, summary: '2 Pods running; more wait for quota.' });
      await does('hold', train);
      await shows(train, { reason: 'held-by-label', pods: { running: 0 } });
      await does('resume', train);
      await shows(train, { reason: 'waiting-for-quota' });
      await scale(train, 3);
      await shows(train, { ...RUNNING, pods: { running: 3 } });
      await does('hold', train);
      await shows(train, { reason: 'held-by-label', notes: [], pods: { running: 0 } });
    },
  );

  scenario(
    'elastic-off',
    'a growing elastic Job is deactivated and reactivated',
    [],
    async ({ ns, shows, does }) => {
      await shows(await create(job(ns, 'other', { queue: 'main' })), RUNNING);
      const train = await create(elastic(ns, 'train'));
      await shows(train, RUNNING);
      await scale(train, 4);
      await shows(train, { summary: '1 Pod running; more wait for quota.' });
      await does('deactivate', train);
      await shows(train, { reason: 'deactivated-manually', pods: { running: 0 } });
      await scale(train, 2);
      await does('reactivate', train);
      await shows(train, { ...RUNNING, pods: { running: 2 } });
    },
  );

  scenario(
    'by-hand',
    'the kubectl commands stop a growing elastic Job in the safe order',
    [],
    async ({ ns, shows }) => {
      await shows(await create(job(ns, 'other', { queue: 'main' })), RUNNING);
      const train = await create(elastic(ns, 'train'));
      await shows(train, RUNNING);
      await until(async () => conditionOf(await workloadOf(train), 'PodsReady')?.status === 'True');
      await scale(train, 4);
      await shows(train, { summary: '1 Pod running; more wait for quota.' });
      await until(async () => (await workloads(ns)).every((each) => conditionOf(each, 'QuotaReserved')));
      const commands = (await gatehouse.act('deactivate', train, { dryRun: true })).changes.map(
        ({ kubectl }) => kubectl,
      );
      expect(commands).toEqual([
        expect.stringMatching(/^kubectl patch/),
        expect.stringMatching(/^kubectl wait .* && kubectl patch/),
      ]);
      // Kueue may touch the second slice meanwhile, which its guard refuses. Repeating then finishes.
      await shell(commands.join('\n')).catch((error) =>
        error.stderr.includes('Conflict') ? gatehouse.act('deactivate', train) : Promise.reject(error),
      );
      await shows(train, { reason: 'deactivated-manually', pods: { running: 0 } });
    },
  );

  scenario(
    'flavors',
    'flavors are alternatives within each resource group',
    ['never-fits', 'no-matching-flavor'],
    async ({ ns, shows }) => {
      const nodeTaints = [{ key: 'spot', value: 'true', effect: 'NoSchedule' }];
      await sandbox.create(
        flavor('small'),
        flavor('spot', { nodeTaints }),
        flavor('ram'),
        flavor('spot-gpu', { nodeTaints }),
        clusterQueue(ns, {
          resourceGroups: [
            resourceGroup({ small: { cpu: 2 }, spot: { cpu: 8 } }),
            resourceGroup({ ram: { memory: '4Gi' } }),
            resourceGroup({ 'spot-gpu': { 'nvidia.com/gpu': 4 } }),
          ],
        }),
        localQueue(ns, 'mixed', ns),
      );
      await until(async () => conditionOf(await read(localQueue(ns, 'mixed')), 'Active')?.status === 'True');
      const submit = (name, options) => create(job(ns, name, { queue: 'mixed', ...options }));
      await shows(await submit('first', { cpu: 2 }), RUNNING);
      await shows(await submit('next', { cpu: 1 }), { reason: 'waiting-for-quota' });
      await shows(await submit('wide', { cpu: 3 }), { reason: 'never-fits' });
      await shows(await submit('deep', { cpu: 0, memory: '8Gi' }), { reason: 'never-fits' });
      await shows(await submit('gpu', { cpu: 0, gpus: 1 }), { reason: 'no-matching-flavor' });
    },
  );

  scenario(
    'no-class',
    'a missing priority class is named, and set-priority cures it',
    [],
    async ({ ns, shows, does }) => {
      const train = await create(job(ns, 'train', { queue: 'main', priorityClass: 'hihg' }));
      await shows(train, { summary: expect.stringContaining('hihg does not exist') });
      await does('set-priority', train, { priorityClass: 'high' });
      await shows(train, { ...RUNNING, priority: 100 });
    },
  );

  scenario(
    'prebuilt',
    'a prebuilt Workload joins its Job, and an orphan is deleted',
    ['orphaned-workload'],
    async ({ ns, poll, shows, does }) => {
      // Kueue compares the templates, so the Workload's must have the API server's defaults too.
      const twin = await create(job(ns, 'twin', { queue: 'main' }));
      await shows(twin, RUNNING);
      const built = await workloadOf(twin);
      await create({ ...built, metadata: { namespace: ns, name: 'ready' } });
      const train = await create(
        job(ns, 'train', { queue: 'main', labels: { [`${K}prebuilt-workload-name`]: 'ready' } }),
      );
      await shows(train, RUNNING);
      await does('hold', train);
      await shows(train, { reason: 'held-by-label' });
      await does('resume', train);
      await shows(train, RUNNING);
      const alone = await create({ ...built, metadata: { namespace: ns, name: 'alone' } });
      await shows(alone, { reason: 'orphaned-workload' });
      await does('delete', alone);
      await poll(() => exists(alone)).toBe(false);
    },
  );

  scenario(
    'checks',
    'a check retries, rejects a job once held at creation, and passes',
    ['deactivated-by-kueue'],
    async ({ ns, shows, does }) => {
      const answer = await queueWithCheck(ns);
      const train = await create(job(ns, 'train', { queue: 'checked', labels: HELD }));
      const pending = { reason: 'admission-check-pending', holder: ns };
      await shows(train, { reason: 'held-by-label' });
      await does('resume', train);
      await shows(train, pending);
      await answer(train, 'Retry');
      await shows(train, { ...pending, summary: expect.stringContaining('Previously: Retry') });
      await answer(train, 'Rejected');
      await shows(train, { reason: 'deactivated-by-kueue' });
      await does('resume', train, {}, { outcome: 'refused' });
      await does('reactivate', train);
      await shows(train, pending);
      await does('deactivate', train);
      await shows(train, { reason: 'deactivated-manually' });
      await does('reactivate', train);
      await shows(train, pending);
      await answer(train, 'Ready');
      await shows(train, RUNNING);
    },
  );

  scenario('moves', 'held and preempted jobs change queue and priority', [], async ({ ns, shows, does }) => {
    await sandbox.create(queuePair(ns, 'other'));
    const [born, paused, victim] = await sandbox.create(
      job(ns, 'born', { queue: 'main', labels: HELD }),
      job(ns, 'paused', { queue: 'main' }),
      job(ns, 'victim', { queue: 'main' }),
    );
    await shows(paused, RUNNING);
    await does('hold', paused);
    for (const object of [born, paused]) {
      await shows(object, { reason: 'held-by-label' });
      await does('move-queue', object, { queue: 'other' });
      await shows(object, { reason: 'held-by-label', queue: 'other' });
      await does('set-priority', object, { priorityClass: 'high' });
      // Kueue does not carry a first class to a Workload that it has admitted meanwhile.
      await shows(object, { reason: 'held-by-label', priority: 100 });
      await does('resume', object);
      await shows(object, { ...RUNNING, queue: 'other', priority: 100 });
    }
    await create(job(ns, 'urgent', { queue: 'main', cpu: 4, priorityClass: 'top' }));
    await shows(victim, { reason: 'waiting-for-quota', notes: ['preempted'] });
    await does('set-priority', victim, { priorityClass: 'high' });
    await shows(victim, { priority: 100 });
    await does('move-queue', victim, { queue: 'other' });
    await shows(victim, { ...RUNNING, queue: 'other', notes: [] });
  });

  scenario(
    'rehomed',
    'a job that never fitted is not stuck behind the head of a larger queue',
    ['never-fits'],
    async ({ ns, shows, does }) => {
      await sandbox.create(queuePair(ns, 'large', { cpu: 8, queueingStrategy: 'StrictFIFO' }));
      await shows(await create(job(ns, 'first', { queue: 'large', cpu: 8 })), RUNNING);
      await shows(await create(job(ns, 'head', { queue: 'large', priorityClass: 'high' })), {
        reason: 'waiting-for-quota',
      });
      const wide = await create(job(ns, 'wide', { queue: 'main', cpu: 6 }));
      await shows(wide, { reason: 'never-fits' });
      await does('move-queue', wide, { queue: 'large' });
      await shows(wide, { reason: 'behind-queue-head', holder: `${ns}-large` });
    },
  );

  scenario('pods', 'a waiting Pod changes queue and priority', [], async ({ ns, shows, does }) => {
    await sandbox.create(queuePair(ns, 'other'));
    await shows(await create(job(ns, 'full', { queue: 'main', cpu: 4, priorityClass: 'top' })), RUNNING);
    const single = await create(pod(ns, 'single', { queue: 'main' }));
    await shows(single, { reason: 'waiting-for-quota' });
    await does('set-priority', single, { priorityClass: 'high' });
    await shows(single, { priority: 100 });
    await does('move-queue', single, { queue: 'other' });
    await shows(single, { ...RUNNING, queue: 'other' });
  });

  scenario(
    'quick',
    'the last of many holds and resumes counts',
    [],
    async ({ ns, poll, shows, does, seen }) => {
      const train = await create(job(ns, 'train', { queue: 'main' }));
      await shows(train, RUNNING);
      for (let round = 0; round < 8; round++) {
        await does('hold', train);
        if (round % 2) await shows(train, { activeness: 'inactive' });
        await does('resume', train);
      }
      await shows(train, { ...RUNNING, activeness: 'admitted' });
      await does('hold', train);
      await shows(train, { reason: 'held-by-label' });
      await poll(() => seen().map(({ reason }) => reason)).not.toContain('deactivated-manually');
    },
  );

  scenario(
    'timed',
    'a job past its time limit is not reactivated',
    ['deactivated-by-kueue'],
    async ({ ns, shows, does }) => {
      const train = await create(job(ns, 'train', { queue: 'main', labels: HELD, maxExecutionSeconds: 2 }));
      await shows(train, { reason: 'held-by-label' });
      await does('resume', train);
      await shows(train, { reason: 'deactivated-by-kueue' });
      await does('reactivate', train, {}, { outcome: 'refused' });
    },
  );

  test('growing elastic Jobs stop even when Kueue is slow to see the hold', async () => {
    const ns = 'slow';
    await sandbox.create(namespace(ns), queuePair(ns, 'main', { cpu: 4 }));
    await gatehouse.expectRow(await create(job(ns, 'other', { queue: 'main' })), RUNNING);
    const [held, stopped] = await sandbox.create(elastic(ns, 'held'), elastic(ns, 'stopped'));
    for (const train of [held, stopped]) {
      await gatehouse.expectRow(train, RUNNING);
      await scale(train, 4);
      await gatehouse.expectRow(train, { summary: '1 Pod running; more wait for quota.' });
    }
    await sandbox.stopKueue();
    expect((await gatehouse.act('hold', held)).outcome).toBe('applied');
    expect((await gatehouse.act('deactivate', stopped)).outcome).toBe('conflict');
    await sandbox.startKueue();
    expect((await gatehouse.act('deactivate', stopped)).outcome).toBe('applied');
    await gatehouse.expectRow(held, { reason: 'held-by-label', pods: { running: 0 } });
    await gatehouse.expectRow(stopped, { reason: 'deactivated-manually', pods: { running: 0 } });
  });

  describe.runIf(process.env.JOBSET_BIN)('with a real JobSet', () => {
    const jobSet = (ns, name, { queue, ...options } = {}) => ({
      apiVersion: 'jobset.x-k8s.io/v1alpha2',
      kind: 'JobSet',
      metadata: { namespace: ns, name, labels: { [`${K}queue-name`]: queue } },
      spec: {
        replicatedJobs: [
          {
            name: 'workers',
            replicas: 2,
            template: { spec: job(ns, name, { parallelism: 2, backoffLimit: 0, ...options }).spec },
          },
        ],
      },
    });

    for (const [queue, reason] of [
      [undefined, 'suspended'],
      ['main', 'held-by-label'],
    ]) {
      scenario(
        `set-${reason}`,
        `its child cannot be held, and it is ${reason} as a whole`,
        [],
        async ({ ns, poll, shows, does }) => {
          const set = await create(jobSet(ns, 'set', { queue }));
          await shows(set, { ...RUNNING, pods: { running: 4 } });
          const [child] = await list('batch/v1', 'Job', ns);
          await does(
            'hold',
            child,
            {},
            { outcome: 'refused', message: expect.stringContaining('part of JobSet set') },
          );
          await does(
            'hold',
            set,
            {},
            { outcome: 'applied', message: expect.stringContaining('Stops 4 running Pods') },
          );
          await shows(set, { reason });
          await poll(() => list('v1', 'Pod', ns)).toEqual([]);
          await does('resume', set);
          await shows(set, { ...RUNNING, pods: { running: 4 } });
        },
      );
    }

    scenario('set-failed', 'its failure names the Pod', [], async ({ ns, shows }) => {
      const set = await create(jobSet(ns, 'set', { queue: 'main', exitCode: 3 }));
      await shows(set, {
        state: 'failed',
        failure: { cause: 'exit-code', exitCode: 3, pod: expect.stringContaining('set-workers-') },
      });
    });
  });
});
