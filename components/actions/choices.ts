import type { ActionName, Target } from '@/model/api/actions';
import type { JobDetail } from '@/model/api/detail';
import type { JobsPage } from '@/model/api/jobs';
import type { OwnersView } from '@/model/api/owners';
import { type Filter, filterParams, NONE } from '@/model/api/query';
import type { QueuesView } from '@/model/api/queues';
import { BUILT_IN_CONTROLLER } from '@/model/names';
import { getJson } from '../live/api';
import { jobApiPath } from '../live/urls';
import { plural } from '../ui/format';

interface Choice {
  value: string;
  hint?: string | null;
}

export interface Chooser {
  option: 'gate' | 'queue' | 'priorityClass' | 'managedBy';
  legend: string;
  /** `filter` selects at least the targets. */
  load: (targets: [Target, ...Target[]], filter: Filter | undefined) => Promise<Choice[]>;
}

const evidenceOf = async (target: Target) => (await getJson<JobDetail>(jobApiPath(target))).evidence;

const gates: Chooser['load'] = async (targets, filter) => {
  if (targets.length === 1)
    return (await evidenceOf(targets[0])).gates
      .filter((gate) => !gate.kueue)
      .map((gate) => ({ value: gate.name, hint: gate.holder }));
  const around = filter ?? { namespace: [...new Set(targets.map((target) => target.namespace))] };
  const { facets } = await getJson<JobsPage>(`/jobs?${filterParams(around).toString()}&limit=0`);
  return Object.keys(facets.gate)
    .filter((gate) => gate !== NONE)
    .map((value) => ({ value }));
};

const queues: Chooser['load'] = async (targets) => {
  if (targets.length === 1)
    return (await evidenceOf(targets[0])).queueChoices.map(({ name, clusterQueue, fits, problem }) => ({
      value: name,
      hint:
        problem ??
        (fits === null ? `In ${clusterQueue}` : `${fits ? 'Fits' : 'Never fits'} in ${clusterQueue}`),
    }));
  const namespaces = new Set(targets.map((target) => target.namespace));
  const usable = (await getJson<QueuesView>('/queues')).localQueues.filter((queue) =>
    namespaces.has(queue.namespace),
  );
  return [...new Set(usable.map((queue) => queue.name))].map((value) => ({
    value,
    hint: `In ${usable.filter((queue) => queue.name === value).length} of ${plural(namespaces.size, 'namespace')}`,
  }));
};

const priorities: Chooser['load'] = async ([first]) =>
  (await evidenceOf(first)).priorityChoices.map(({ name, value }) => ({ value: name, hint: String(value) }));

const controllers: Chooser['load'] = async () => {
  const working = (await getJson<OwnersView>('/owners')).owners.filter(
    (owner) => !owner.builtIn && owner.statusWriters.length > 0,
  );
  return [
    { value: BUILT_IN_CONTROLLER, hint: 'Built into Kubernetes' },
    ...working.map((owner) => ({ value: owner.name, hint: `Owns ${plural(owner.jobs, 'job')}` })),
  ];
};

export const CHOOSERS: Partial<Record<ActionName, Chooser>> = {
  'release-gate': { option: 'gate', legend: 'Gate', load: gates },
  'move-queue': { option: 'queue', legend: 'Queue', load: queues },
  'set-priority': { option: 'priorityClass', legend: 'Priority class', load: priorities },
  recreate: { option: 'managedBy', legend: 'Controller', load: controllers },
};
