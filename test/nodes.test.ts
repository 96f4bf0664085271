import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { NodeLedger } from '@/model/nodes/ledger';
import { slimNode } from '@/model/nodes/node';
import { readRefusal } from '@/model/nodes/refusal';
import { shapeOf } from '@/model/nodes/shape';
import { slimPod } from '@/model/objects/pod';
import { eventRecorder } from '@/sandbox/events';
import { node, setReachable } from '@/sandbox/nodes';
import { job, namespace, pathOf, pod } from '@/sandbox/samples';
import { startSandbox } from '@/sandbox/sandbox';
import { allow } from './deployment/roles';
import { bearer, visitor } from './deployment/visitor';
import { asOperator, conditionOf } from './support/cluster';
import { startGatehouse } from './support/gatehouse';

const NS = 'team';
const GPU = 'nvidia.com/gpu';
let sandbox;
const { create, list, patch, podsOf, read, remove } = asOperator(() => sandbox);

beforeAll(async () => {
  sandbox = await startSandbox({
    kueue: false,
    nodes: [],
    users: ['tenant', 'node-reader'].map((name) => ({ name, groups: [] })),
  });
  await sandbox.create(namespace(NS));
});
afterAll(() => sandbox?.stop());

describe("against the sandbox's real scheduler", () => {
  const sometimes = (arbitrary, oneIn = 2) =>
    fc.integer({ min: 1, max: oneIn }).chain((roll) => (roll === 1 ? arbitrary : fc.constant(undefined)));
  const zone = fc.constantFrom('a', 'b', 'c');
  const generation = fc.constantFrom('3', '4', '10');
  const taintKey = fc.constantFrom('reserved', 'spot');
  const taintValue = fc.constantFrom('x', 'y');
  const effect = fc.constantFrom('NoSchedule', 'NoExecute', 'PreferNoSchedule');

  const nodeOptions = fc.record({
    cpu: fc.constantFrom('3900m', '8', '16'),
    memory: fc.constantFrom('8Gi', '17G', '32Gi'),
    gpus: sometimes(fc.constantFrom(0, 2, 4, 8)),
    pods: fc.constantFrom(2, 5, 110),
    labels: fc.record({ zone: sometimes(zone, 1), generation: sometimes(generation) }),
    taints: sometimes(
      fc.uniqueArray(fc.record({ key: taintKey, value: taintValue, effect }), { selector: ({ key }) => key }),
    ),
    cordoned: sometimes(fc.constant(true), 6),
  });

  const requirement = fc.oneof(
    fc.record({
      key: fc.constant('zone'),
      operator: fc.constantFrom('In', 'NotIn'),
      values: fc.uniqueArray(zone, { minLength: 1 }),
    }),
    fc.record({
      key: fc.constant('generation'),
      operator: fc.constantFrom('In', 'NotIn', 'Gt', 'Lt'),
      values: fc.tuple(generation),
    }),
    fc.record({ key: fc.constant('generation'), operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const toleration = fc.oneof(
    fc.record({ key: taintKey, value: taintValue, effect: sometimes(effect) }),
    fc.record({
      key: sometimes(fc.constantFrom('reserved', 'spot', 'node.kubernetes.io/unschedulable')),
      operator: fc.constant('Exists'),
      effect: sometimes(effect),
    }),
  );
  const container = fc.record({
    requests: fc.record({
      cpu: sometimes(fc.constantFrom('100m', '1950m', '2', '4', '9')),
      memory: sometimes(fc.constantFrom('1Gi', '4G', '8Gi', '16Gi')),
    }),
    limits: fc.record({ [GPU]: sometimes(fc.constantFrom('1', '2', '4'), 4) }),
  });
  const named = (prefix) => (all) =>
    all.map(({ resources, ...rest }, index) => ({
      name: `${prefix}-${index}`,
      image: 'task',
      resources,
      ...rest,
    }));
  const podSpec = fc.record({
    containers: fc
      .array(fc.record({ resources: container }), { minLength: 1, maxLength: 2 })
      .map(named('main')),
    initContainers: sometimes(
      fc
        .array(fc.record({ resources: container, restartPolicy: sometimes(fc.constant('Always')) }), {
          maxLength: 2,
        })
        .map(named('init')),
      3,
    ),
    nodeSelector: sometimes(fc.record({ zone }), 3),
    affinity: sometimes(
      fc
        .array(fc.record({ matchExpressions: fc.array(requirement, { maxLength: 2 }) }), {
          minLength: 1,
          maxLength: 2,
        })
        .map((nodeSelectorTerms) => ({
          nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
        })),
      3,
    ),
    tolerations: sometimes(fc.array(toleration, { maxLength: 3 })),
  });

  /** Resolves once the scheduler has bound the Pod or refused it. */
  async function schedule(name, spec) {
    const created = await create(pod(NS, name, { podSpec: spec }));
    let stored;
    await expect
      .poll(async () => conditionOf((stored = await read(created)), 'PodScheduled'), { interval: 5 })
      .toBeDefined();
    return { ...stored, apiVersion: 'v1', kind: 'Pod' };
  }
  const purge = (object) =>
    sandbox.client.request('DELETE', pathOf(object), { body: { gracePeriodSeconds: 0 } });

  test('a Pod is bound exactly when the fit finds room, and never where the fit says that none could hold it', async () => {
    const rounds = fc.sample(
      fc.tuple(
        fc.array(nodeOptions, { minLength: 4, maxLength: 7 }),
        fc.array(podSpec, { minLength: 40, maxLength: 40 }),
      ),
      { seed: 12, numRuns: 6 },
    );
    const outcomes = new Set();
    const disagreements = [];
    for (const [round, [nodes, specs]] of rounds.entries()) {
      // Each round has nodes of its own, and its first Pod shows that the scheduler has seen them all.
      const ofRound = { round: String(round) };
      const stored = await sandbox.create(
        nodes.map((options, index) =>
          node(`r${round}-${index}`, { ...options, labels: { ...options.labels, ...ofRound } }),
        ),
        node(`r${round}-last`, { labels: { last: String(round) } }),
      );
      const probe = await create(
        pod(NS, `r${round}-probe`, { podSpec: { nodeSelector: { last: String(round) } } }),
      );
      await expect.poll(async () => (await read(probe)).spec.nodeName).toBeDefined();
      const [ledger, empty] = [new NodeLedger(), new NodeLedger()];
      for (const each of [ledger, empty]) {
        each.setUsageKnown(true);
        for (const raw of stored) each.upsert(slimNode(raw));
      }
      for (const [index, spec] of specs.entries()) {
        const result = await schedule(`r${round}-${index}`, {
          ...spec,
          nodeSelector: { ...spec.nodeSelector, ...ofRound },
        });
        const shape = shapeOf(result.spec);
        const { fit, withRoom } = ledger.analyse(shape);
        const { nodeName } = result.spec;
        const { message = '' } = conditionOf(result, 'PodScheduled');
        const refusal = readRefusal(message);
        const hopeless = fit.reason === 'no-node-fits' || fit.reason === 'nodes-unavailable';
        const agrees = nodeName
          ? withRoom.some((host) => host.node.name === nodeName)
          : withRoom.length === 0 && refusal.isModelled && hopeless === (refusal.proves !== undefined);
        if (!agrees || hopeless !== (empty.analyse(shape).withRoom.length === 0))
          disagreements.push({ spec: JSON.stringify(result.spec), nodeName, message, fit });
        outcomes.add(fit.reason);
        if (nodeName) ledger.upsert(slimPod(result));
        else await purge(result);
      }
    }
    expect(disagreements).toEqual([]);
    expect(outcomes).toEqual(
      new Set(['fragmented', 'full', 'no-node-fits', 'nodes-unavailable', 'unexplained']),
    );
    await Promise.all([...(await list('v1', 'Pod', NS)), ...(await list('v1', 'Node'))].map(purge));
  });
});

describe('verdicts follow the nodes', () => {
  let gatehouse;
  beforeAll(async () => {
    gatehouse = await startGatehouse({ kubeconfig: sandbox.kubeconfig, grace: 1 });
  });
  afterAll(() => gatehouse?.stop());

  const onPool = (pool, name, options) => job(NS, name, { ...options, podSpec: { nodeSelector: { pool } } });
  const said = (reason, summary) => ({ reason, summary: expect.stringContaining(summary) });

  test('as they join, are cordoned, fill up and empty', async () => {
    const [first] = await sandbox.create(
      ['a', 'b'].map((name) => node(name, { gpus: 4, labels: { pool: 'small' } })),
    );
    const blockers = await sandbox.create(['x', 'y'].map((name) => onPool('small', name, { gpus: 3 })));
    for (const blocker of blockers) await gatehouse.expectRow(blocker, { state: 'running' });
    const waiter = await create(onPool('large', 'waiter', { gpus: 2 }));
    const stream = gatehouse.stream('nodes=pool%3Dlarge');
    onTestFinished(stream.close);
    await gatehouse.expectRow(waiter, { state: 'stuck', ...said('no-node-fits', 'No node has pool=large') });

    await patch(first, { spec: { unschedulable: true }, metadata: { labels: { pool: 'large' } } });
    await gatehouse.expectRow(waiter, {
      state: 'stuck',
      holder: 'a',
      ...said('nodes-unavailable', 'a is cordoned'),
    });

    await patch(first, { spec: { unschedulable: null } });
    await gatehouse.expectRow(waiter, { state: 'waiting', ...said('unschedulable', 'only 1 free') });

    await sandbox.client.patch('/api/v1/nodes/b', 'merge', { metadata: { labels: { pool: 'large' } } });
    await gatehouse.expectRow(waiter, said('fragmented', '2 are free, at most 1 together'));
    const [{ nearest }] = (await gatehouse.row(waiter)).evidence.nodes.fits;
    expect(new Set(nearest.map(({ blockers: [{ job: owner }] }) => owner.name))).toEqual(new Set(['x', 'y']));
    await expect
      .poll(() => stream.latest.nodes?.pools[0])
      .toMatchObject({ name: 'large', free: { [GPU]: '2' }, waiting: { total: 1 } });

    // With one namespace watched, other Pods may be using the nodes.
    const narrow = await startGatehouse({ kubeconfig: sandbox.kubeconfig, grace: 1, namespaces: [NS] });
    onTestFinished(() => narrow.stop());
    await narrow.expectRow(waiter, said('unschedulable', 'default-scheduler says'));
    expect(await narrow.get('/nodes')).toMatchObject({
      limitation: 'usage-unknown',
      pools: [{ free: null }],
    });

    await remove(blockers[0]);
    await gatehouse.expectRow(waiter, { state: 'running' });
  });

  test('and tell each user only what their roles allow', async () => {
    await sandbox.create(
      namespace('zebra'),
      allow('tenant', NS),
      allow('node-reader', NS),
      allow('node-reader', undefined, ['nodes']),
      node('shared-1', { gpus: 8, labels: { pool: 'shared' } }),
    );
    const other = await create(
      job('zebra', 'zebra', { gpus: 5, podSpec: { nodeSelector: { pool: 'shared' } } }),
    );
    await gatehouse.expectRow(other, { state: 'running' });
    await create(onPool('shared', 'crowded-out', { gpus: 4 }));
    const signedIn = await startGatehouse({ kubeconfig: sandbox.kubeconfig, auth: 'token' });
    onTestFinished(() => signedIn.stop());
    const seenBy = async (user) => {
      const { get } = visitor(signedIn.url, bearer(sandbox.tokenOf(user)));
      return JSON.stringify([await get(`/jobs/${NS}/Job/crowded-out`), await get('/nodes')]);
    };

    await expect.poll(() => seenBy('admin')).toMatch(/only 3 free.*zebra.*shared-1.*zebra/);
    expect(await seenBy('node-reader')).toMatch(/only 3 free.*"otherPods":1.*shared-1/);
    expect(await seenBy('node-reader')).not.toContain('zebra');
    expect(await seenBy('tenant')).toMatch(/default-scheduler says.*"forbidden"/);
    expect(await seenBy('tenant')).not.toMatch(/zebra|shared-1|free/);
  });

  test('as one is lost, comes back and is deleted', async () => {
    const flaky = await create(node('flaky', { labels: { pool: 'flaky' } }));
    const stranded = await create(onPool('flaky', 'stranded'));
    await gatehouse.expectRow(stranded, { state: 'running' });
    await setReachable(sandbox.client, 'flaky', false);
    await gatehouse.expectRow(stranded, {
      state: 'stuck',
      holder: 'flaky',
      ...said('node-lost', 'unreachable'),
    });
    await setReachable(sandbox.client, 'flaky', true);
    await gatehouse.expectRow(stranded, { state: 'running' });
    await remove(flaky);
    await gatehouse.expectRow(stranded, { state: 'stuck', ...said('node-lost', 'gone') });
  });

  test('as an autoscaler adds one, and fails to', async () => {
    const waiter = await create(onPool('scaled', 'from-zero'));
    await gatehouse.expectRow(waiter, { reason: 'no-node-fits' });
    const [refused] = await podsOf(waiter);
    const record = eventRecorder();
    const tell = (type, reason, message) =>
      sandbox.create(
        record(refused, { component: 'cluster-autoscaler', type, reason, message }, Date.now())[0].object,
      );
    await tell('Normal', 'TriggeredScaleUp', 'pod triggered scale-up: [{scaled 0->1 (max: 3)}]');
    await gatehouse.expectRow(waiter, { state: 'waiting', ...said('scaling-up', '1 node to scaled') });
    await tell('Warning', 'FailedScaleUp', 'Node scale up failed: quota exceeded');
    await gatehouse.expectRow(waiter, { state: 'stuck', ...said('scale-up-failed', 'quota exceeded') });
    await create(node('scaled-1', { labels: { pool: 'scaled' } }));
    await gatehouse.expectRow(waiter, { state: 'running' });
  });
});
