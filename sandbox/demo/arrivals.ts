import { randomBytes } from 'node:crypto';
import { JOB_UID_LABEL, KUEUE_GROUP } from '@/model/names';
import { isTrue } from '../conditions';
import type { Workload } from '../kueue/objects';
import type { Job } from '../objects';
import { collectionOf, pathOf } from '../paths';
import { until } from '../poll';
import { job } from '../samples';
import type { Sandbox } from '../sandbox';
import { SCENARIOS, type Scenario } from './scenarios';

const SCENARIO_LABEL = 'app.kubernetes.io/name';
const KEEP_FINISHED_SECONDS = 240;

export async function submit(
  sandbox: Sandbox,
  { team, name, options, deactivation }: Scenario,
): Promise<void> {
  const labels = { ...options.labels, [SCENARIO_LABEL]: name };
  const manifest = job(team, `${name}-${randomBytes(2).toString('hex')}`, { ...options, labels });
  const [created] = await sandbox.create({
    ...manifest,
    spec: { ...manifest.spec, ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS },
  });
  if (!deactivation) return;
  const workloads = collectionOf({ apiVersion: `${KUEUE_GROUP}/${sandbox.kueueVersion}`, kind: 'Workload' });
  const query = { labelSelector: `${JOB_UID_LABEL}=${created?.metadata.uid}` };
  await until(`the Workload of ${name}`, async () => {
    const [workload] = (await sandbox.client.get<{ items: Workload[] }>(workloads, { query })).items;
    if (!workload) return false;
    const change = { metadata: { annotations: deactivation.annotations }, spec: { active: false } };
    await sandbox.client.patch(pathOf(workload), 'merge', change, {
      query: { fieldManager: deactivation.by },
    });
    return true;
  });
}

/** The scenarios with too few unfinished Jobs. Replacing only those keeps the demo's size bounded. */
export async function vacancies(sandbox: Sandbox): Promise<Scenario[]> {
  const { items } = await sandbox.client.get<{ items: Job[] }>('/apis/batch/v1/jobs');
  const unfinished = items.filter((each) => !isTrue(each, 'Complete') && !isTrue(each, 'Failed'));
  return SCENARIOS.filter(
    ({ name, count = 1 }) =>
      unfinished.filter(({ metadata }) => metadata.labels?.[SCENARIO_LABEL] === name).length < count,
  );
}
