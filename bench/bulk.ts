/** Releasing a gate on 1,000 Pods, beside raw patches and a kubectl loop. */
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { ActionResponse } from '@/model/api/actions';
import type { JobsPage } from '@/model/api/jobs';
import { refOf } from '@/model/row';
import { pathOf } from '@/sandbox/samples';
import type { Sandbox } from '@/sandbox/sandbox';
import { ms, percentile, report, timed } from './figures';
import { copyOfRecorded, load, namespaceName } from './population';
import { run, type Product } from './product';

const PODS = 1000;
const KUBECTL_SAMPLE = 50;
const GATE = 'example.com/dataset-ready';
const REMOVAL = [{ op: 'remove', path: '/spec/schedulingGates/0' }];

export async function measureBulk(sandbox: Sandbox, product: Product, hasKubectl: boolean): Promise<void> {
  let batch = 0;
  async function gated(jobs: number, podsEach: number) {
    const prefix = `bulk${batch++}x`;
    const objects = Array.from({ length: jobs }, (_, index) => [
      ...copyOfRecorded('gated-template', namespaceName(0), `${prefix}${index}`, podsEach),
    ]).flat();
    await load(sandbox.etcdUrl, objects);
    for (; ; await sleep(200)) {
      const { rows } = (await (
        await fetch(`${product.url}/api/v1/export?format=json&q=${prefix}`)
      ).json()) as JobsPage;
      const complete = rows.length === jobs && rows.every(({ pods }) => pods.gated === podsEach);
      if (complete) return { targets: rows.map(refOf), pods: objects.filter(({ kind }) => kind === 'Pod') };
    }
  }
  async function ours(jobs: number): Promise<number> {
    const { targets } = await gated(jobs, PODS / jobs);
    const request = {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ action: 'release-gate', gate: GATE, targets }),
    };
    const time = await timed(async () => {
      const { results } = (await (
        await fetch(`${product.url}/api/v1/actions`, request)
      ).json()) as ActionResponse;
      if (results.some(({ outcome }) => outcome !== 'applied')) throw new Error('A release was not applied');
    });
    // The audit Events follow the answer, and must not slow the next sample.
    await sleep(jobs * 4);
    return time;
  }
  async function raw(): Promise<number> {
    const { pods } = await gated(1, PODS);
    return timed(() => pLimit(16).map(pods, (pod) => sandbox.client.patch(pathOf(pod), 'json', REMOVAL)));
  }
  const samples = { raw: [] as number[], one: [] as number[], many: [] as number[] };
  for (let round = 0; round < 3; round++) {
    samples.raw.push(await raw());
    samples.one.push(await ours(1));
    samples.many.push(await ours(PODS));
  }
  let baseline = `16 raw patches at a time ${ms(percentile(samples.raw, 0.5))}`;
  if (hasKubectl) {
    const { pods } = await gated(1, KUBECTL_SAMPLE);
    const env = { KUBECONFIG: sandbox.kubeconfig, KUBECACHEDIR: `${sandbox.dir}/kubectl` };
    const loop = await timed(() =>
      pLimit(1).map(pods, ({ metadata }) =>
        run(
          'kubectl',
          [
            'patch',
            'pod',
            metadata.name,
            '-n',
            namespaceName(0),
            '--type=json',
            '-p',
            JSON.stringify(REMOVAL),
          ],
          env,
        ),
      ),
    );
    baseline += `; kubectl loop ${ms((loop * PODS) / KUBECTL_SAMPLE)}, scaled from ${KUBECTL_SAMPLE}`;
  }
  report('Release 1,000 Pods of one job', ms(percentile(samples.one, 0.5)), baseline);
  report('Release 1,000 Pods of 1,000 jobs', ms(percentile(samples.many, 0.5)));
}
