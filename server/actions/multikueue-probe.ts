import { MULTIKUEUE, QUEUE_LABEL } from '@/model/names';
import { at } from '@/model/objects/fields';
import { JOBS, resourcePath } from '@/model/resources';
import type { KubeClient } from '../kube/client';

/**
 * For when the ClusterQueues cannot be read: Kueue gives a Job that is submitted to a MultiKueue queue its `managedBy`,
 * in a dry run too. `undefined` if the user may not create one.
 */
export async function probeForMultiKueue(client: KubeClient, namespace: string, queue: string) {
  const probe = {
    metadata: { generateName: 'gatehouse-probe-', labels: { [QUEUE_LABEL]: queue } },
    spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'probe', image: 'probe' }] } } },
  };
  return client.create(resourcePath(JOBS, namespace), probe, { query: { dryRun: 'All' } }).then(
    (job) => at(job, 'spec', 'managedBy') === MULTIKUEUE,
    () => undefined,
  );
}
