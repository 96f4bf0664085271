import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { NodeLedger } from '@/model/nodes/ledger';
import { slimNode } from '@/model/nodes/node';
import { readRefusal } from '@/model/nodes/refusal';
import { shapeOf } from '@/model/nodes/shape';
import { slimPod } from '@/model/objects/pod';
import { node } from '@/sandbox/nodes';
import { namespace, pathOf, pod } from '@/sandbox/samples';
import { startSandbox } from '@/sandbox/sandbox';
import { asOperator, conditionOf } from './support/cluster';

const NS = 'team';
const GPU = 'nvidia.com/gpu';
let sandbox;
const { create, list, read } = asOperator(() => sandbox);

beforeAll(async () => {
  sandbox = await startSandbox({ kueue: false, nodes: [] });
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
