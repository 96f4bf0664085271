import { createServer } from 'node:https';
import type { KubeClient } from '@/server/kube/client';
import type { Certificate } from '../certificate';
import { condition, isTrue, withConditions } from '../conditions';
import { eventRecorder } from '../events';
import { close, listen, LOOPBACK } from '../loopback';
import { node } from '../nodes';
import type { Node, Pod } from '../objects';
import { Reconciler, type Running, type Write } from '../reconciler';
import { serveLogs } from './logs';
import { mountFailure, nextStatus } from './pod-status';

const LARGE_NODES = ['node-1', 'node-2', 'node-3'].map((name) =>
  node(name, { cpu: 1000, memory: '8Ti', gpus: 128, pods: 2000 }),
);

type Recorder = ReturnType<typeof eventRecorder>;

function run(
  pod: Pod & { metadata: { deletionGracePeriodSeconds?: number } },
  record: Recorder,
  now: number,
): Write[] {
  const status = nextStatus(pod, now);
  if (status) return [{ verb: 'status', object: { ...pod, status } }];
  if (pod.metadata.deletionGracePeriodSeconds) return [{ verb: 'purge', object: pod }];
  const message = pod.status?.phase === 'Pending' && mountFailure(pod);
  return message
    ? record(pod, { component: 'kubelet', type: 'Warning', reason: 'FailedMount', message }, now)
    : [];
}

/** All that happens to a Pod on a lost node is that the node controller marks it not ready. */
function strand(pod: Pod, record: Recorder, now: number): Write[] {
  if (!isTrue(pod, 'Ready')) return [];
  const event = {
    component: 'node-controller',
    type: 'Warning',
    reason: 'NodeNotReady',
    message: 'Node is not ready',
  } as const;
  return [
    { verb: 'status', object: withConditions(pod, now, condition('Ready', false, '', '')) },
    ...record(pod, event, now),
  ];
}

/** So that the API server finds the logs of its Pods. */
const withEndpoint = (host: Node, port: number): Node => ({
  ...host,
  status: {
    ...host.status,
    addresses: [{ type: 'InternalIP', address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  },
});

/** The kubelet stand-in, for these nodes and any that are created later: reports on their Pods and serves their logs. */
export async function startKubelet(
  client: KubeClient,
  { cert, key }: Certificate,
  firstNodes: readonly Node[] = LARGE_NODES,
): Promise<Running> {
  const reconciler = new Reconciler(client);
  const pods = reconciler.mirror<Pod>('v1', 'Pod');
  const nodes = reconciler.mirror<Node>('v1', 'Node');
  const findPod = (namespace: string, name: string) =>
    pods().find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
  const server = createServer({ cert, key }, (request, response) => {
    serveLogs(request, response, findPod).catch(() => response.destroy());
  });
  const record = eventRecorder();
  let port = 0;
  const loop = await reconciler.run((now) => {
    const lost = new Set(nodes().flatMap((each) => (isTrue(each, 'Ready') ? [] : each.metadata.name)));
    const newcomers = nodes().filter(({ status }) => port && !status.addresses);
    return [
      ...newcomers.map((each): Write => ({ verb: 'status', object: withEndpoint(each, port) })),
      ...pods().flatMap((pod) =>
        pod.spec.nodeName ? (lost.has(pod.spec.nodeName) ? strand : run)(pod, record, now) : [],
      ),
    ];
  });
  const stop = () => loop.stop().then(() => close(server));
  try {
    port = await listen(server);
    await Promise.all(firstNodes.map((each) => client.create('/api/v1/nodes', withEndpoint(each, port))));
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
