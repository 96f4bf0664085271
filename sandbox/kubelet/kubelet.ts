import { createServer } from 'node:https';
import type { KubeClient } from '@/server/kube/client';
import type { Certificate } from '../certificate';
import { close, listen, LOOPBACK } from '../loopback';
import type { Pod } from '../objects';
import { Reconciler, type Running, type Write } from '../reconciler';
import { serveLogs } from './logs';
import { nextStatus } from './pod-status';

const NODES = ['node-1', 'node-2', 'node-3'];
const CAPACITY = {
  cpu: '1000',
  memory: '8Ti',
  'ephemeral-storage': '10Ti',
  'nvidia.com/gpu': '128',
  pods: '2000',
};

const node = (name: string, port: number) => ({
  metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' } },
  status: {
    capacity: CAPACITY,
    allocatable: CAPACITY,
    conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
    addresses: [{ type: 'InternalIP', address: LOOPBACK }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  },
});

function decide(pod: Pod & { metadata: { deletionGracePeriodSeconds?: number } }, now: number): Write[] {
  if (!pod.spec.nodeName) return [];
  const status = nextStatus(pod, now);
  if (status) return [{ verb: 'status', object: { ...pod, status } }];
  return pod.metadata.deletionGracePeriodSeconds ? [{ verb: 'purge', object: pod }] : [];
}

/** The kubelet stand-in: registers nodes, reports on the Pods bound to them and serves their logs. */
export async function startKubelet(client: KubeClient, { cert, key }: Certificate): Promise<Running> {
  const reconciler = new Reconciler(client);
  const pods = reconciler.mirror<Pod>('v1', 'Pod');
  const loop = await reconciler.run((now) => pods().flatMap((pod) => decide(pod, now)));
  const findPod = (namespace: string, name: string) =>
    pods().find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
  const server = createServer({ cert, key }, (request, response) => {
    serveLogs(request, response, findPod).catch(() => response.destroy());
  });
  const stop = () => loop.stop().then(() => close(server));
  try {
    const port = await listen(server);
    await Promise.all(NODES.map((name) => client.create('/api/v1/nodes', node(name, port))));
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
