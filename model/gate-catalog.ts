import type { GateInfo } from './api/gates';
import { isKueueGate } from './verdict/facts';

export const GATE_PERMISSION = { group: 'gatehouse.dev', resource: 'gates', verb: 'release' } as const;

/** A name that ends in `*` stands for every gate that starts so. */
export interface GateDescription {
  name: string;
  owner?: string | undefined;
  description?: string | undefined;
  runbook?: string | undefined;
  protected?: boolean | undefined;
}

const known = (name: string, owner: string, when: string): GateDescription => ({
  name,
  owner,
  description: `Released once ${when}.`,
});

const WELL_KNOWN: readonly GateDescription[] = [
  known('kueue.x-k8s.io/admission', 'Kueue', 'the Workload is admitted'),
  known('kueue.x-k8s.io/topology', 'Kueue', 'the Pod has its topology domain'),
  known('kueue.x-k8s.io/elastic-job', 'Kueue', "the Pod's slice of the job is admitted"),
  known(
    'multiarch.openshift.io/scheduling-gate',
    'Multiarch Tuning Operator',
    "the images' architectures are known",
  ),
  known('ApplicationAwareQuotaGate', 'KubeVirt AAQ', 'there is quota'),
  known('scheduling.volcano.sh/queue-allocation-gate', 'Volcano', 'its queue has room'),
  known('grove.io/podgang-pending-creation', 'Grove', 'the PodGang is ready'),
  known('instaslice.redhat.com/accelerator', 'InstaSlice', 'a GPU slice is ready'),
  known('org.instaslice/*', 'InstaSlice', 'a GPU slice is ready'),
  known('keptn-prechecks-gate', 'Keptn', 'the pre-deployment checks pass'),
  known('gke.io/topology-aware-auto-*', 'GKE topology scheduler', 'the Pod is placed'),
];

function lookUp(descriptions: readonly GateDescription[], gate: string): GateDescription | undefined {
  return (
    descriptions.find(({ name }) => name === gate) ??
    descriptions.find(({ name }) => name.endsWith('*') && gate.startsWith(name.slice(0, -1)))
  );
}

export function gateInfo(
  name: string,
  type: GateInfo['type'],
  configured: readonly GateDescription[],
): GateInfo {
  const description = { ...lookUp(WELL_KNOWN, name), ...lookUp(configured, name) };
  return {
    name,
    type,
    holder: description.owner ?? null,
    description: description.description ?? null,
    runbook: description.runbook ?? null,
    protected: description.protected ?? false,
    kueue: isKueueGate(name),
  };
}
