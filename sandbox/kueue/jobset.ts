/** A real JobSet controller beside the real Kueue, for tests. See docs/sandbox.md. */
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { KubeClient } from '@/server/kube/client';
import { createCertificate } from '../certificate';
import type { Workspace } from '../control-plane/workspace';
import { SandboxError } from '../error';
import { freePort, LOOPBACK } from '../loopback';
import { installCrds, readCrds } from './crds';
import { registerHooks, webhookOf } from './webhooks';

export const JOBSET_VERSION = 'jobset.x-k8s.io/v1alpha2';

/** Starts it if `JOBSET_BIN` names one, and says whether it did. It ends with the workspace. */
export async function startJobSet(
  client: KubeClient,
  workspace: Workspace,
  kubeconfig: string,
): Promise<boolean> {
  const { JOBSET_BIN, JOBSET_CRDS } = process.env;
  if (!JOBSET_BIN) return false;
  if (!JOBSET_CRDS) throw new SandboxError("JOBSET_BIN needs JobSet's CRD: name its folder in JOBSET_CRDS.");
  await installCrds(client, await readCrds(JOBSET_CRDS), JOBSET_VERSION);
  const port = await freePort();
  const certDir = join(workspace.dir, 'jobset');
  const { caBundle } = await createCertificate(certDir);
  const configFile = join(certDir, 'config.json');
  const configuration = {
    apiVersion: 'config.jobset.x-k8s.io/v1alpha1',
    kind: 'Configuration',
    webhook: { host: LOOPBACK, port, certDir },
    health: { healthProbeBindAddress: '0' },
    metrics: { bindAddress: '0' },
    leaderElection: { leaderElect: false },
    internalCertManagement: { enable: false },
  };
  await writeFile(configFile, JSON.stringify(configuration));
  const server = { origin: `https://${LOOPBACK}:${port}`, caBundle };
  await registerHooks(client, 'Mutating', server, [webhookOf('mutate', JOBSET_VERSION, 'jobset')], 'jobset');
  await registerHooks(
    client,
    'Validating',
    server,
    [webhookOf('validate', JOBSET_VERSION, 'jobset')],
    'jobset',
  );
  const daemon = workspace.run('jobset', resolve(JOBSET_BIN), [
    `--config=${configFile}`,
    `--kubeconfig=${kubeconfig}`,
  ]);
  await daemon.ready(async () => {
    const probe = {
      apiVersion: JOBSET_VERSION,
      kind: 'JobSet',
      metadata: { name: 'webhook-probe' },
      spec: {},
    };
    const path = `/apis/${JOBSET_VERSION}/namespaces/default/jobsets`;
    const { spec } = await client.create<{ spec: object }>(path, probe, { query: { dryRun: 'All' } });
    return 'successPolicy' in spec;
  });
  return true;
}
