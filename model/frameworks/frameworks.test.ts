import { describe, expect, test } from 'vitest';
import {
  KUEUE,
  admitted,
  batchJob,
  child,
  condition,
  eventOn,
  exit,
  is,
  pending,
  podOf,
  podSpec,
  rank,
  rowOf,
  storeOf,
  trainingJob,
  workloadOf,
} from '@/test/support/manifests';
import { ago, custom } from '@/test/support/recorded';
import { redact } from '../objects/redact';
import { FRAMEWORKS } from './frameworks';

const said = ({ state, reason, summary }) => `${state}/${reason} ${summary}`;
const template = { template: { spec: podSpec() } };
const make = (apiVersion, kind) => (spec, status) => custom(apiVersion, kind, 'top', { spec, status });
const jobSet = make('jobset.x-k8s.io/v1alpha2', 'JobSet');
const trainJob = make('trainer.kubeflow.org/v1alpha1', 'TrainJob');
const rayJob = make('ray.io/v1', 'RayJob');
const spark = make('sparkoperator.k8s.io/v1beta2', 'SparkApplication');
const volcano = make('batch.volcano.sh/v1alpha1', 'Job');
const workflow = make('argoproj.io/v1alpha1', 'Workflow');
const under = (top, parts) => [top, parts(top)].flat(3);

function ray(status, { cluster, workers = [is.running(), is.running()], submitter = true } = {}) {
  const rayClusterSpec = {
    headGroupSpec: template,
    workerGroupSpecs: [{ ...template, replicas: 2, minReplicas: 1 }],
    ...cluster,
  };
  const top = rayJob({ rayClusterSpec, entrypoint: 'python --key hunter2' }, status);
  const middle = child(top, 'ray.io/v1', 'RayCluster', 'middle');
  const job = batchJob('submitter', 1, { owner: top });
  const pods = [is.running(), ...workers].map((each, index) => podOf(middle, `ray-${index}`, each));
  return [top, middle, ...pods, ...(submitter ? [job, podOf(job, 'submitter-a')] : [])];
}

function sparkRunning(...executors) {
  const top = spark(
    { sparkConf: { 'fs.secret': 'hunter2', name: 'hunter2' } },
    { applicationState: { state: 'RUNNING' } },
  );
  const driver = podOf(top, 'driver');
  return [top, driver, ...executors.map((status, index) => podOf(driver, `exec-${index}`, status))];
}

const steps = (step, templates = []) =>
  workflow(
    {
      templates: [...templates, { script: { source: 'hunter2' } }],
      arguments: { parameters: [{ value: 'hunter2' }] },
    },
    {
      phase: 'Running',
      nodes: { a: { displayName: 'approve', templateName: 't', startedAt: ago(950), ...step } },
    },
  );
const replicated = (more) => ({
  replicatedJobs: [{ template: { spec: template } }, { template: { spec: template }, ...more }],
});
const RAY_RUNS = { jobDeploymentStatus: 'Running', jobStatus: 'RUNNING' };
const volcanoOf = (minAvailable, phase) =>
  volcano({ minAvailable, queue: 'gpus', tasks: [{ ...template, replicas: 3 }] }, { state: { phase } });
const CREATED = { status: { conditions: [condition('Created')] } };
const oneJob = (top) => under(batchJob('first', 1, { owner: top }), (job) => podOf(job, 'a'));

const CASES = [
  [/^running.* 4 Pods/, ray(RAY_RUNS)],
  [/^running/, ray(RAY_RUNS, { submitter: false })],
  [
    /^running.*without a node/,
    ray(RAY_RUNS, { cluster: { enableInTreeAutoscaling: true }, workers: [is.running(), is.refused()] }),
  ],
  [/^waiting\/unschedulable/, ray(RAY_RUNS, { workers: [is.running(), is.refused()] })],
  [
    /^stuck\/start-stalled .*Initializing/,
    ray({ jobDeploymentStatus: 'Initializing' }, { submitter: false }),
  ],
  [/^held\/paused/, ray({ jobDeploymentStatus: 'Waiting' }, { submitter: false })],
  [/^succeeded/, ray({ jobDeploymentStatus: 'Complete', jobStatus: 'SUCCEEDED' })],
  [/^failed.*KeyError/, ray({ jobDeploymentStatus: 'Complete', jobStatus: 'FAILED', message: 'KeyError' })],
  [/^running/, [rayJob({ clusterSelector: { 'ray.io/cluster': 'shared' } }, RAY_RUNS)]],
  [/^running.* 1 Pod/, sparkRunning()],
  [/^running.* 2 Pods.*without a node/, sparkRunning(is.running(), is.refused())],
  [/^waiting\/unschedulable/, sparkRunning(is.refused(), is.refused())],
  [
    /^stuck\/operator-failing .*no jar/,
    [spark({}, { applicationState: { state: 'SUBMISSION_FAILED', errorMessage: 'no jar' } })],
  ],
  [
    /^failed.*driver/,
    [spark({}, { applicationState: { state: 'FAILED', errorMessage: 'driver pod not found' } })],
  ],
  [/^waiting\/framework-waiting .*queue gpus/, [volcanoOf(3, 'Pending')]],
  [/^held\/paused/, [volcanoOf(3, 'Aborted')]],
  [/^succeeded/, [volcanoOf(3, 'Completed')]],
  [
    /^running/,
    under(volcanoOf(2, 'Running'), (top) => [
      podOf(top, 'a'),
      podOf(top, 'b'),
      podOf(top, 'c', is.refused()),
    ]),
  ],
  [
    /^stuck\/gang-incomplete .*code 1/,
    under(volcanoOf(3, 'Running'), (top) => [
      podOf(top, 'a'),
      podOf(top, 'b'),
      podOf(top, 'c', is.ended(exit(1, 600))),
    ]),
  ],
  [
    /^waiting\/framework-waiting .*NotEnough/,
    under(volcanoOf(3, 'Pending'), (top) => [
      podOf(top, 'a', is.unheard()),
      child(top, 'scheduling.volcano.sh/v1beta1', 'PodGroup', 'group', {
        status: { phase: 'Inqueue', conditions: [condition('Unschedulable', 5, { message: 'NotEnough' })] },
      }),
    ]),
  ],
  [/^running/, under(steps({}), (top) => [podOf(top, 'done', is.ended(exit(0, 600))), podOf(top, 'next')])],
  [/^waiting\/starting/, under(steps({}), (top) => podOf(top, 'done', is.ended(exit(0, 5))))],
  [/^held\/paused .*approve/, [steps({ type: 'Suspend', phase: 'Running' })]],
  [
    /^waiting\/framework-waiting/,
    [steps({ type: 'Suspend', phase: 'Running' }, [{ name: 't', suspend: { duration: '2h' } }])],
  ],
  [
    /^waiting\/framework-waiting .*lock/,
    [steps({ phase: 'Pending', message: 'Waiting for ns/Mutex/db lock. Lock status: 0/1' })],
  ],
  [
    /^stuck\/pod-creation-failing/,
    [steps({ phase: 'Pending', message: 'pods "a" is forbidden: violates PodSecurity' })],
  ],
  [
    /^held\/suspended/,
    under(workflow({ suspend: true }, { phase: 'Running' }), (top) => podOf(top, 'last-step')),
  ],
  [/^failed.*template/, [workflow({}, { phase: 'Error', message: 'invalid spec: no such template' })]],
  [/^stuck\/owner-silent .*no Pod/, [workflow({})]],
  [/^stuck\/start-stalled .*made no Pod/, [trainingJob('TFJob', 'tfReplicaSpecs', 1, CREATED)]],
  [
    /^stuck\/operator-failing .*container named pytorch/,
    under(trainingJob('PyTorchJob', 'pytorchReplicaSpecs', 1, CREATED), (top) =>
      eventOn(top, 'PyTorchJobFailedValidation', 'There is no container named pytorch'),
    ),
  ],
  [
    /^stuck\/pod-creation-failing .*serviceaccount/,
    under(trainingJob('PyTorchJob', 'pytorchReplicaSpecs', 1), (top) => [
      rank(top, 'master', 0),
      eventOn(top, 'FailedCreatePod', 'Error creating: pods "w" is forbidden: serviceaccount "x" not found'),
    ]),
  ],
  [/^running/, under(jobSet(replicated({ dependsOn: [{ name: 'first' }] }), { restarts: 0 }), oneJob)],
  [
    /^stuck\/gang-incomplete/,
    under(jobSet(replicated(), { restarts: 0 }), (top) => [
      oneJob(top),
      batchJob('second', 1, { owner: top, status: { active: 0, conditions: [condition('Failed')] } }),
    ]),
  ],
  [/^stuck\/gang-incomplete/, under(jobSet(replicated(), { restarts: 0 }), oneJob)],
  [
    /^running/,
    under(trainJob({}, { jobsStatus: [] }), (top) =>
      under(child(top, 'jobset.x-k8s.io/v1alpha2', 'JobSet', 'set'), oneJob),
    ),
  ],
  [
    /^failed.*no runtime/,
    [
      trainJob(
        {},
        {
          conditions: [
            condition('Failed', 9, { reason: 'TrainingRuntimeNotSupported', message: 'no runtime' }),
          ],
        },
      ),
    ],
  ],
];

describe.each(CASES)('%s', (expected, objects) => {
  test('is the one row', () => {
    const rows = [...storeOf(objects).all()]
      .map(({ row }) => row)
      .filter(({ namespace }) => namespace !== 'elsewhere');
    expect(rows.map(({ uid }) => uid)).toEqual([objects[0].metadata.uid]);
    expect(said(rows[0])).toMatch(expected);
  });

  test('is the same from a snapshot, which holds no secret', () => {
    const saved = JSON.stringify(
      objects.map(({ apiVersion, kind, ...rest }) => ({
        ...redact(rest, { apiVersion, kind }),
        apiVersion,
        kind,
      })),
    );
    expect(saved).not.toContain('hunter2');
    expect(rowOf(JSON.parse(saved))).toEqual(rowOf(objects));
  });
});

test.each(FRAMEWORKS.filter(({ row, suspend }) => row === 'always' && suspend))(
  'a $kind is suspended where its record says',
  ({ group, kind, suspend }) => {
    const fields = suspend.path.reduceRight((inner, field) => ({ [field]: inner }), true);
    expect(rowOf(custom(`${group}/v1`, kind, 'top', fields))).toMatchObject({
      kind,
      state: 'held',
      reason: 'suspended',
    });
  },
);

test.each([
  [{ shutdownAfterJobFinishes: true }, undefined],
  [{}, expect.stringContaining('shutdownAfterJobFinishes')],
  [
    { shutdownAfterJobFinishes: true, clusterSelector: { a: 'b' } },
    expect.stringContaining('clusterSelector'),
  ],
])('whether a RayJob with %j can be suspended', (spec, problem) => {
  expect(storeOf([rayJob(spec)]).get('uid-top').subject.root.suspendProblem).toEqual(problem);
});

test('a RayCluster is a row only under Kueue', () => {
  const cluster = (labels) =>
    custom('ray.io/v1', 'RayCluster', 'top', { metadata: { labels }, spec: { suspend: true } });
  expect(rowOf(cluster({}))).toBeUndefined();
  expect(rowOf(cluster({ [`${KUEUE}queue-name`]: 'main' }))).toMatchObject({ kind: 'RayCluster' });
});

test('a Workflow whose Pods Kueue queues one by one follows them', () => {
  const top = steps({});
  const [waits, runs] = [
    podOf(top, 'step', is.unheard(), { spec: { schedulingGates: [{ name: `${KUEUE}admission` }] } }),
    podOf(top, 'step'),
  ];
  expect(said(rowOf(top, waits, workloadOf(waits, { main: 1 }, pending('full'))))).toMatch(
    /^waiting\/framework-waiting .*Pod step/,
  );
  expect(rowOf(top, runs, admitted(runs, { main: 1 })).state).toBe('running');
  expect(rowOf(runs, top, admitted(runs, { main: 1 }))).toMatchObject({ kind: 'Pod', state: 'running' });
});

describe('a snapshot of Gatehouse 0.1, which has only the metadata of an owner', () => {
  const top = custom('jobset.x-k8s.io/v1alpha2', 'JobSet', 'top', {
    metadata: {
      annotations: { [`${KUEUE}admission-gated-by`]: 'example.com/approval' },
      managedFields: [{ manager: 'jobset', subresource: 'status' }],
    },
    spec: {},
  });

  test('under Kueue it is judged by its Workload and Jobs', () => {
    const job = batchJob('first', 1, { owner: top, spec: { suspend: true }, status: { active: 0 } });
    const workload = workloadOf(top, { main: 1 }, pending('gated', { reason: 'AdmissionGated' }));
    expect(rowOf(top, job, workload).reason).toBe('admission-gated');
  });

  test('outside Kueue its Jobs are the rows', () => {
    const job = batchJob('first', 1, {
      owner: top,
      status: { active: 0, conditions: [condition('Complete')] },
    });
    expect([rowOf(top, job), rowOf(job, top).state]).toEqual([undefined, 'succeeded']);
  });
});
