/** Small objects as their controllers leave them, for verdicts that need no cluster. Times are seconds before NOW. */
import { ago, custom, ownedBy, sourceOf } from './recorded';

export const NAMESPACE = 'activeness';
export const KUEUE = 'kueue.x-k8s.io/';

export const podSpec = (more = {}) => ({
  restartPolicy: 'Never',
  containers: [{ name: 'main', resources: { requests: { cpu: '2' }, limits: { memory: '2Gi' } } }],
  ...more,
});

export const condition = (type, seconds = 900, more = {}) => ({
  type,
  status: 'True',
  lastTransitionTime: ago(seconds),
  ...more,
});

export const child = (owner, apiVersion, kind, name, { metadata, ...more } = {}) =>
  custom(apiVersion, kind, name, {
    ...more,
    metadata: { ...(owner && { ownerReferences: ownedBy(owner) }), ...metadata },
  });

export const batchJob = (name, size = 1, { spec, status, owner, metadata } = {}) =>
  child(owner, 'batch/v1', 'Job', name, {
    metadata,
    spec: { parallelism: size, completions: size, template: { spec: podSpec() }, ...spec },
    status: { startTime: ago(1000), active: size, ...status },
  });

const main = (state, more) => [{ name: 'main', state, ...more }];
export const exit = (exitCode, seconds, reason = 'Error') => ({
  terminated: { exitCode, reason, finishedAt: ago(seconds) },
});
export const RUNS = { running: { startedAt: ago(900) } };

/** Pod statuses. */
export const is = {
  running: (more) => ({
    phase: 'Running',
    conditions: [condition('Ready')],
    containerStatuses: main(RUNS, more),
  }),
  creating: () => ({
    phase: 'Pending',
    containerStatuses: main({ waiting: { reason: 'ContainerCreating' } }),
  }),
  waiting: (reason, more) => ({ phase: 'Running', containerStatuses: main({ waiting: { reason } }, more) }),
  ended: (state, more) => ({
    phase: state.terminated.exitCode ? 'Failed' : 'Succeeded',
    containerStatuses: main(state),
    ...more,
  }),
  unheard: () => ({ phase: 'Pending', unbound: true }),
  refused: (message = '0/2 nodes are available: 2 Insufficient cpu.') => ({
    phase: 'Pending',
    unbound: true,
    conditions: [condition('PodScheduled', 900, { status: 'False', reason: 'Unschedulable', message })],
  }),
};

export function podOf(owner, name, { unbound, ...status } = is.running(), { spec, ...metadata } = {}) {
  return child(owner, 'v1', 'Pod', name, {
    metadata,
    spec: podSpec({ ...(!unbound && { nodeName: 'gpu-2' }), ...spec }),
    status,
  });
}

let events = 0;
export const eventOn = (
  { apiVersion, kind, metadata: { name, uid } },
  reason,
  message,
  first = 800,
  last = 30,
  type = 'Warning',
) =>
  custom('v1', 'Event', `event-${++events}`, {
    involvedObject: { apiVersion, kind, name, uid },
    reason,
    message,
    type,
    firstTimestamp: ago(first),
    lastTimestamp: ago(last),
  });

/** `counts` is by pod set, and each Pod asks for 2 CPUs. */
export const workloadOf = (owner, counts, status, more = {}) =>
  child(owner, `${KUEUE}v1beta2`, 'Workload', `wl-${owner.metadata.name}`, {
    spec: {
      queueName: 'main',
      podSets: Object.entries(counts).map(([name, count]) => ({
        name,
        count,
        template: { spec: podSpec() },
        ...more,
      })),
    },
    status,
  });

export const admitted = (owner, counts, { conditions = [], ...more } = {}, seconds = 1000) =>
  workloadOf(owner, counts, {
    conditions: [condition('QuotaReserved', seconds), condition('Admitted', seconds), ...conditions],
    admission: {
      clusterQueue: 'shared',
      podSetAssignments: Object.entries(counts).map(([name, count]) => ({
        name,
        count,
        resourceUsage: { cpu: 2 * count, pods: count },
      })),
    },
    ...more,
  });

export const pending = (message, more = {}) => ({
  conditions: [condition('QuotaReserved', 900, { status: 'False', reason: 'Pending', message, ...more })],
});

export function trainingJob(kind, field, workers, { spec, status, metadata } = {}) {
  const replicas = (count) => ({ replicas: count, template: { spec: podSpec() } });
  return custom('kubeflow.org/v1', kind, 'train', {
    metadata,
    spec: { [field]: { Master: replicas(1), Worker: replicas(workers) }, ...spec },
    status: { conditions: [condition('Created'), condition('Running')], ...status },
  });
}

export const rank = (owner, role, index, status, more = {}) =>
  podOf(owner, `train-${role}-${index}`, status, {
    labels: {
      'training.kubeflow.org/replica-type': role,
      'training.kubeflow.org/replica-index': String(index),
    },
    ...more,
  });

/** With them, every kind that the verdicts look for is in the dump, so that a missing object is known to be missing. */
const BYSTANDERS = [
  'batch/v1 Job',
  'v1 Pod',
  'ray.io/v1 RayCluster',
  'jobset.x-k8s.io/v1alpha2 JobSet',
  'v1 PersistentVolumeClaim',
].map((type) => {
  const [apiVersion, kind] = type.split(' ');
  return custom(apiVersion, kind, `other-${kind}`, { metadata: { namespace: 'elsewhere' } });
});

export const storeOf = (objects) =>
  sourceOf([...objects.flat(3), ...BYSTANDERS, eventOn(BYSTANDERS[0], 'Pulling', '')]).store;

/** The row of the first object. */
export const rowOf = (...objects) => storeOf(objects).get(objects.flat(3)[0].metadata.uid)?.row;
