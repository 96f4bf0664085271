// Jobs of two frameworks. Their operators are not installed: the demo writes what little they would have said.
import { pluralOf } from '../paths';
import { until } from '../poll';
import { collectionOf, job, openCrd, pathOf, workloadFor } from '../samples';
import type { Sandbox } from '../sandbox';

const PYTORCH_JOB = { apiVersion: 'kubeflow.org/v1', kind: 'PyTorchJob' };
const RAY_JOB = { apiVersion: 'ray.io/v1', kind: 'RayJob' };

export const FRAMEWORK_TYPES = [PYTORCH_JOB, RAY_JOB].map((type) => ({
  ...type,
  plural: pluralOf(type.kind),
  namespaced: true,
}));

const SIZE = { cpu: 8, memory: '32Gi', image: 'registry.example.com/genomics/trainer:1.3.0' };
const { template } = job('', '', SIZE).spec;

export async function submitToFrameworks(sandbox: Sandbox): Promise<void> {
  for (const type of FRAMEWORK_TYPES) {
    await sandbox.create(openCrd(type.apiVersion, type.kind, 'Namespaced'));
    await until(`the kind ${type.kind}`, () =>
      sandbox.client.get(collectionOf(type)).then(
        () => true,
        () => false,
      ),
    );
  }

  // Admitted, and no operator makes its Pods.
  const [admitted] = await sandbox.create({
    ...PYTORCH_JOB,
    metadata: { namespace: 'data-platform', name: 'churn-model' },
    spec: { pytorchReplicaSpecs: { Master: { replicas: 1, template }, Worker: { replicas: 2, template } } },
  });
  if (admitted) await sandbox.create(workloadFor(admitted, { ...SIZE, queue: 'etl', count: 3 }));

  const invalid = {
    ...RAY_JOB,
    metadata: { namespace: 'recsys', name: 'bandit-tuning' },
    spec: { suspend: true, rayClusterSpec: { headGroupSpec: { template } } },
  };
  await sandbox.create(invalid);
  await sandbox.clientAs('kuberay-operator').patch(`${pathOf(invalid)}/status`, 'merge', {
    status: {
      jobDeploymentStatus: 'ValidationFailed',
      reason: 'ValidationFailed',
      message: 'a RayJob with shutdownAfterJobFinishes set to false is not allowed to be suspended',
    },
  });
}
