// Builders of the objects that tests and the demo create, with `sandbox.create(...)`.
import { ADMISSION_GATED_BY, PRIORITY_CLASS_LABEL, QUEUE_LABEL } from '@/model/names';
import { LOG_TEXT } from './kubelet/logs';
import { EXIT_CODE, MOUNT_FAILS_AT, OOM_KILLED, RUN_SECONDS } from './kubelet/pod-status';
import {
  API_VERSION,
  TIME_LIMIT_LABEL,
  type ClusterQueue,
  type LocalQueue,
  type PriorityClass,
  type ResourceFlavor,
  type ResourceGroup,
  type Workload,
} from './kueue/objects';
import type { Job, Manifest, Pod, PodSpec, PodTemplate, Quantities, Strings } from './objects';

export { openCrd } from './kueue/crds';
export { collectionOf, pathOf } from './paths';

export interface PodOptions {
  queue?: string;
  priorityClass?: string;
  admissionGates?: string[];
  maxExecutionSeconds?: number;
  labels?: Strings;
  annotations?: Strings;
  /** Scheduling gates. */
  gates?: string[];
  cpu?: string | number;
  memory?: string;
  gpus?: number;
  /** One that contains "missing" cannot be pulled. */
  image?: string;
  /** Without it or `exitCode`, Pods run until they are stopped. */
  runSeconds?: number;
  exitCode?: number;
  /** Its memory is also its limit, and the run ends in an OOM kill. */
  oomKilled?: boolean;
  /** The completion index of the Pod whose volume never mounts. */
  mountFailsAt?: number;
  log?: string;
  podSpec?: Partial<PodSpec>;
}

export interface JobOptions extends PodOptions {
  managedBy?: string;
  /** Also the number of completions, unless that is given. */
  parallelism?: number;
  completions?: number;
  indexed?: boolean;
  suspend?: boolean;
  backoffLimit?: number;
}

const given = (values: Record<string, string | number | undefined>): Strings =>
  Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])),
  );

function metadata(inNamespace: string, name: string, options: PodOptions) {
  const { queue, priorityClass, maxExecutionSeconds, admissionGates, labels, annotations } = options;
  return {
    name,
    namespace: inNamespace,
    labels: given({
      [QUEUE_LABEL]: queue,
      [PRIORITY_CLASS_LABEL]: priorityClass,
      [TIME_LIMIT_LABEL]: maxExecutionSeconds,
      ...labels,
    }),
    annotations: given({ [ADMISSION_GATED_BY]: admissionGates?.join(','), ...annotations }),
  };
}

function template(options: PodOptions): PodTemplate {
  const { cpu = 1, memory = '1Gi', image = 'example.com/trainer:1' } = options;
  const limits = given({ 'nvidia.com/gpu': options.gpus, memory: options.oomKilled ? memory : undefined });
  return {
    metadata: {
      annotations: given({
        [RUN_SECONDS]: options.runSeconds,
        [EXIT_CODE]: options.exitCode,
        [OOM_KILLED]: options.oomKilled ? 'true' : undefined,
        [MOUNT_FAILS_AT]: options.mountFailsAt,
        [LOG_TEXT]: options.log,
      }),
    },
    spec: {
      restartPolicy: 'Never',
      schedulingGates: options.gates?.map((name) => ({ name })),
      containers: [
        { name: 'main', image, resources: { requests: given({ cpu, memory, ...limits }), limits } },
      ],
      ...options.podSpec,
    },
  };
}

export function job(inNamespace: string, name: string, options: JobOptions = {}): Job {
  const {
    managedBy,
    suspend,
    backoffLimit,
    parallelism = 1,
    completions = Math.max(parallelism, 1),
  } = options;
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: metadata(inNamespace, name, options),
    spec: {
      managedBy,
      suspend,
      backoffLimit,
      parallelism,
      completions,
      completionMode: options.indexed ? 'Indexed' : undefined,
      template: template(options),
    },
  };
}

export function pod(inNamespace: string, name: string, options: PodOptions = {}): Pod {
  const script = template(options);
  const annotations = { ...script.metadata?.annotations, ...options.annotations };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: metadata(inNamespace, name, { ...options, annotations }),
    spec: script.spec,
  };
}

/** A Workload as a framework's own integration would create it. `owner` is the object as stored. */
export function workloadFor(
  owner: Manifest,
  options: PodOptions & { queue: string; count?: number },
): Workload {
  const { name, namespace: inNamespace, uid = '' } = owner.metadata;
  const ownerReferences = [{ apiVersion: owner.apiVersion, kind: owner.kind, name, uid, controller: true }];
  return {
    apiVersion: API_VERSION,
    kind: 'Workload',
    metadata: { name: `${owner.kind.toLowerCase()}-${name}`, namespace: inNamespace, ownerReferences },
    spec: {
      queueName: options.queue,
      podSets: [{ name: 'main', count: options.count ?? 1, template: template(options) }],
    },
  };
}

export const namespace = (name: string, labels?: Strings): Manifest => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels },
});

const kueueObject = (kind: string, name: string, inNamespace?: string) => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { name, namespace: inNamespace },
});

export const flavor = (name: string, spec: ResourceFlavor['spec'] = {}): ResourceFlavor => ({
  ...kueueObject('ResourceFlavor', name),
  spec,
});

export const priorityClass = (name: string, value: number): PriorityClass => ({
  ...kueueObject('WorkloadPriorityClass', name),
  value,
});

/** It counts only once its controller, which is you, has given it the condition `Active`. */
export const admissionCheck = (name: string): Manifest => ({
  ...kueueObject('AdmissionCheck', name),
  spec: { controllerName: `example.com/${name}` },
});

/** From the nominal quotas of each flavor, which must all name the same resources. */
export const resourceGroup = (quotas: Record<string, Quantities>): ResourceGroup => ({
  coveredResources: Object.keys(Object.values(quotas)[0] ?? {}),
  flavors: Object.entries(quotas).map(([name, resources]) => ({
    name,
    resources: Object.entries(resources).map(([resource, quota]) => ({
      name: resource,
      nominalQuota: String(quota),
    })),
  })),
});

export const clusterQueue = (name: string, spec: ClusterQueue['spec']): ClusterQueue => ({
  ...kueueObject('ClusterQueue', name),
  spec: { namespaceSelector: {}, ...spec },
});

export const localQueue = (inNamespace: string, name: string, backedBy: string): LocalQueue => ({
  ...kueueObject('LocalQueue', name, inNamespace),
  spec: { clusterQueue: backedBy },
});

/** A LocalQueue, with a ClusterQueue and a flavor of its own that are both named `<namespace>-<name>`. */
export function queuePair(
  inNamespace: string,
  name: string,
  {
    cpu = 1000,
    memory = '4Ti',
    ...spec
  }: { cpu?: string | number; memory?: string } & ClusterQueue['spec'] = {},
): Manifest[] {
  const shared = `${inNamespace}-${name}`;
  return [
    flavor(shared),
    clusterQueue(shared, { resourceGroups: [resourceGroup({ [shared]: { cpu, memory } })], ...spec }),
    localQueue(inNamespace, name, shared),
  ];
}
