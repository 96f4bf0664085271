import { QUEUE_LABEL } from '@/model/names';
import type { KubeClient } from '@/server/kube/client';
import type { Job } from '../objects';
import { collectionOf, pathOf } from '../paths';
import { job } from '../samples';

export interface Hook {
  path: string;
  apiVersion: string;
  resources: string[];
  operations: ('CREATE' | 'UPDATE')[];
  /** Call it only for objects that name a queue. */
  queuedOnly?: boolean;
}

/** At the path that controller-runtime gives a kind's webhook. */
export const webhookOf = (
  verb: 'mutate' | 'validate',
  apiVersion: string,
  kind: string,
  queuedOnly = false,
): Hook => ({
  path: `/${verb}-${apiVersion === 'v1' ? '-v1' : apiVersion.replaceAll(/[./]/g, '-')}-${kind}`,
  apiVersion,
  resources: verb === 'validate' && kind === 'workload' ? ['workloads', 'workloads/status'] : [`${kind}s`],
  operations: verb === 'mutate' ? ['CREATE'] : ['CREATE', 'UPDATE'],
  queuedOnly,
});

/** They fail open, so that a test can go on writing while Kueue is stopped. */
export async function registerHooks(
  client: KubeClient,
  type: 'Mutating' | 'Validating',
  server: { origin: string; caBundle: string },
  hooks: Hook[],
  program = 'kueue',
): Promise<void> {
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${type}WebhookConfiguration`,
    metadata: { name: `${program}-${type.toLowerCase()}-webhook-configuration` },
    webhooks: hooks.map(({ path, apiVersion, resources, operations, queuedOnly }) => {
      const [version, group = ''] = apiVersion.split('/').toReversed();
      return {
        name: `${resources[0]}.kueue.x-k8s.io`,
        clientConfig: { url: server.origin + path, caBundle: server.caBundle },
        rules: [{ apiGroups: [group], apiVersions: [version], resources, operations }],
        objectSelector: queuedOnly ? { matchExpressions: [{ key: QUEUE_LABEL, operator: 'Exists' }] } : {},
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: 'Ignore',
        timeoutSeconds: 30,
      };
    }),
  };
  await client.patch(pathOf(configuration), 'apply', configuration, {
    query: { fieldManager: 'kueue', force: true },
  });
}

/** The API server takes a moment to notice a webhook; a dry run shows when it has. */
export async function jobsAreSuspendedOnCreation(client: KubeClient): Promise<boolean> {
  const probe = job('default', 'webhook-probe', { queue: 'probe' });
  const { spec } = await client.create<Job>(collectionOf(probe), probe, { query: { dryRun: 'All' } });
  return spec.suspend === true;
}
