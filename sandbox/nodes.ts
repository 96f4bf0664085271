// Builds Nodes, and does to them what a cluster's node controller would.
import type { KubeClient } from '@/server/kube/client';
import { timestamp, type Node, type Quantities, type Strings, type Taint } from './objects';

export interface NodeOptions {
  labels?: Strings;
  taints?: Taint[];
  cpu?: string | number;
  memory?: string;
  gpus?: number;
  pods?: number;
  /** Where it differs from the capacity. */
  allocatable?: Quantities;
  cordoned?: boolean;
}

export function node(name: string, options: NodeOptions = {}): Node {
  const { cpu = 32, memory = '128Gi', gpus, pods = 110 } = options;
  const capacity = {
    cpu: String(cpu),
    memory,
    'ephemeral-storage': '10Ti',
    pods: String(pods),
    ...(gpus !== undefined && { 'nvidia.com/gpu': String(gpus) }),
  };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name,
      labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', ...options.labels },
    },
    spec: { taints: options.taints, unschedulable: options.cordoned },
    status: {
      capacity,
      allocatable: { ...capacity, ...options.allocatable },
      conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
    },
  };
}

const UNREACHABLE = 'node.kubernetes.io/unreachable';

/** An unreachable node's Pods stay as they are, and cannot finish terminating. */
export async function setReachable(client: KubeClient, name: string, reachable: boolean): Promise<void> {
  const path = `/api/v1/nodes/${name}`;
  const others = (await client.get<Node>(path)).spec.taints?.filter(({ key }) => key !== UNREACHABLE) ?? [];
  const taints = reachable ? others : [...others, { key: UNREACHABLE, effect: 'NoSchedule' }];
  await client.patch(path, 'merge', { spec: { taints } });
  const ready = reachable
    ? { status: 'True', reason: 'KubeletReady' }
    : { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  await client.patch(`${path}/status`, 'merge', {
    status: { conditions: [{ type: 'Ready', lastTransitionTime: timestamp(Date.now()), ...ready }] },
  });
}
