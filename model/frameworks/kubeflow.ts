/** The kinds of Kubeflow's training operator and MPI operator, which share one shape. */
import { at, integer, isRecord, record, type Json } from '../objects/fields';
import { conditionsOf } from '../objects/metadata';
import type { OwnerStatus } from '../objects/types';
import { outcomeFromConditions, podTemplate, totalPods, whereTrue, type Framework } from './framework';

function readStatus(status: Json): OwnerStatus {
  const conditions = conditionsOf(status);
  const hasPods = Object.values(record(status.replicaStatuses)).some((role) => integer(record(role).active));
  return {
    outcome: outcomeFromConditions(conditions),
    progress: whereTrue(conditions, 'Running') ? 'running' : hasPods ? 'has-pods' : 'no-pods',
    remark: whereTrue(conditions, 'Restarting')?.message,
  };
}

/** How many of its workers it can do without. */
type SpareWorkers = (workers: number, spec: Json) => number;

const aboveElasticMinimum: SpareWorkers = (workers, { elasticPolicy }) =>
  isRecord(elasticPolicy) ? Math.max(workers - (integer(elasticPolicy.minReplicas) ?? workers), 0) : 0;

function trainingJob(kind: string, replicaSpecs: string, spareWorkers = aboveElasticMinimum): Framework {
  const isMpi = kind === 'MPIJob';
  return {
    group: 'kubeflow.org',
    kind,
    plural: `${kind.toLowerCase()}s`,
    row: 'always',
    suspend: { path: ['spec', 'runPolicy', 'suspend'], stopsPods: true },
    managedBy: {
      path: ['spec', 'runPolicy', 'managedBy'],
      ownController: isMpi ? 'kubeflow.org/mpi-operator' : 'kubeflow.org/training-operator',
    },
    through: isMpi ? ['Job'] : [],
    roleLabels: {
      role: ['training.kubeflow.org/replica-type', 'training.kubeflow.org/job-role'],
      index: ['training.kubeflow.org/replica-index'],
    },
    readSpec(spec, apiVersion) {
      const roles = record(spec[replicaSpecs]);
      const templateOf = (role: unknown) => podTemplate(role, at(role, 'replicas'));
      const replicas = (role: string) => (roles[role] ? templateOf(roles[role]).count : 0);
      const templates = Object.values(roles).map(templateOf);
      // From v2 on, the launcher is a Job. An evaluator only reads checkpoints.
      const launchers = apiVersion.endsWith('/v1') ? 0 : replicas('Launcher');
      const apart = launchers + replicas('Evaluator');
      const minPods = totalPods(templates) - apart - spareWorkers(replicas('Worker'), spec);
      return {
        templates,
        gang: true,
        minPods: minPods > 0 ? minPods : undefined,
        hasLauncherJob: launchers > 0,
      };
    },
    readStatus,
  };
}

export const KUBEFLOW_JOBS: readonly Framework[] = [
  trainingJob('PyTorchJob', 'pytorchReplicaSpecs'),
  trainingJob('TFJob', 'tfReplicaSpecs', (workers, spec) =>
    spec.enableDynamicWorker === true ? Math.max(workers - 1, 0) : 0,
  ),
  trainingJob('XGBoostJob', 'xgbReplicaSpecs'),
  trainingJob('PaddleJob', 'paddleReplicaSpecs'),
  trainingJob('JAXJob', 'jaxReplicaSpecs'),
  trainingJob('MPIJob', 'mpiReplicaSpecs'),
];
