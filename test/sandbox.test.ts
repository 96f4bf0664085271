import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  admissionCheck,
  clusterQueue,
  flavor,
  job,
  localQueue,
  namespace,
  openCrd,
  pathOf,
  pod,
  priorityClass,
  queuePair,
  resourceGroup,
  workloadFor,
} from '@/sandbox/samples';
import { startSandbox } from '@/sandbox/sandbox';

const NS = 'team';
const GATED_BY = 'kueue.x-k8s.io/admission-gated-by';
let sandbox;

beforeAll(async () => {
  sandbox = await startSandbox({
    users: [{ name: 'viewer', groups: ['readers', 'staff'] }],
    waitForPodsReady: { timeoutSeconds: 8, backoffBaseSeconds: 1, backoffLimitCount: 1 },
  });
  await sandbox.create(
    namespace(NS),
    queuePair(NS, 'main'),
    priorityClass('urgent', 1000),
    priorityClass('low', 1),
  );
});
afterAll(() => sandbox?.stop());

const create = async (object) => (await sandbox.create(object))[0];
const kueuePath = (rest) => `/apis/kueue.x-k8s.io/${sandbox.kueueVersion}/${rest}`;
const read = (object) => sandbox.client.get(pathOf(object));
const patch = (object, body) => sandbox.client.patch(pathOf(object), 'merge', body);
const label = (object, name, value) =>
  patch(object, { metadata: { labels: { [`kueue.x-k8s.io/${name}`]: value } } });

async function workloadOf(owner) {
  const { items } = await sandbox.client.get(kueuePath(`namespaces/${NS}/workloads`));
  return items.find((each) => each.metadata.ownerReferences?.[0].uid === owner.metadata.uid);
}
const summarise = (object) =>
  Object.fromEntries(
    (object?.status?.conditions ?? []).map((c) => [c.type, `${c.status}/${c.reason}: ${c.message}`]),
  );
const expectConditions = (owner, conditions) =>
  expect.poll(async () => summarise(await workloadOf(owner))).toMatchObject(conditions);
const runs = (object, pods = 1) => expect.poll(async () => (await read(object)).status.ready).toBe(pods);
const setActive = async (owner, active) => patch(await workloadOf(owner), { spec: { active } });
const phaseOf = (object) => expect.poll(async () => (await read(object)).status.phase);
const logOf = async (object, query) =>
  text(await sandbox.client.open('GET', `${pathOf(object)}/log`, { query }));

describe('the control plane and the kubelet stand-in', () => {
  test('a Job runs to its scripted end', async () => {
    const good = await create(job(NS, 'good', { parallelism: 2, runSeconds: 1 }));
    const bad = await create(job(NS, 'bad', { exitCode: 3, backoffLimit: 0 }));
    await expect.poll(async () => summarise(await read(good)).Complete).toMatch(/^True/);
    await expect.poll(async () => summarise(await read(bad)).Failed).toMatch(/^True\/BackoffLimitExceeded/);
  });

  test('a missing image is never pulled, and the Pod can still be deleted', async () => {
    const stuck = await create(pod(NS, 'no-image', { image: 'example.com/missing:1' }));
    await expect
      .poll(async () => (await read(stuck)).status.containerStatuses?.[0].state.waiting.reason)
      .toBe('ImagePullBackOff');
    await expect(logOf(stuck)).rejects.toThrow('waiting to start');
    await sandbox.client.request('DELETE', pathOf(stuck));
    await expect.poll(() => read(stuck).catch((error) => error.status)).toBe(404);
  });

  test('logs come through the API server', async () => {
    const talker = await create(pod(NS, 'talker', { runSeconds: 3, log: 'hello' }));
    await phaseOf(talker).not.toBe('Pending');
    const followed = await logOf(talker, { follow: true, container: 'main' });
    expect(followed).toMatch(/^Starting main .*\nhello\nstep 1 done\n[^]*Exiting with code 0\n$/);
    expect(await logOf(talker)).toBe(followed);
    expect(await logOf(talker, { tailLines: 1, timestamps: true })).toMatch(
      /^\d{4}-\S+Z Exiting with code 0\n$/,
    );
    expect(await logOf(talker, { limitBytes: 8 })).toBe('Starting');
    await expect(logOf(talker, { previous: true })).rejects.toThrow('previous terminated container');

    const crasher = await create(
      pod(NS, 'crasher', { exitCode: 2, podSpec: { restartPolicy: 'OnFailure' } }),
    );
    await expect.poll(() => logOf(crasher, { previous: true })).toContain('Exiting with code 2');
  });

  test('users and ServiceAccounts sign in, and RBAC applies', async () => {
    const whoIs = async (token) =>
      (await sandbox.client.as({ token }).create('/apis/authentication.k8s.io/v1/selfsubjectreviews', {}))
        .status.userInfo;
    const account = await create({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { namespace: NS, name: 'robot' },
    });
    const { status } = await sandbox.client.create(`${pathOf(account)}/token`, { spec: {} });
    expect((await whoIs(status.token)).username).toBe('system:serviceaccount:team:robot');
    expect((await whoIs(sandbox.tokenOf('viewer'))).groups).toEqual([
      'readers',
      'staff',
      'system:authenticated',
    ]);
    await expect(sandbox.client.as({ token: status.token }).get('/api/v1/pods')).rejects.toMatchObject({
      status: 403,
    });
  });
});

// These pass with the stand-in and with KUEUE_BIN alike.
describe('Kueue', () => {
  test('admits, evicts and readmits a Job, leaving foreign marks alone', async () => {
    const train = await create(job(NS, 'train', { queue: 'main', parallelism: 2 }));
    expect(train.spec.suspend).toBe(true);
    await runs(train, 2);
    await expect(label(train, 'queue-name', 'other')).rejects.toThrow('field is immutable');

    const workload = await workloadOf(train);
    const foreign = {
      type: 'Foreign',
      status: 'True',
      reason: 'Mine',
      message: 'stays',
      lastTransitionTime: '2027-01-01T00:00:00Z',
    };
    const { apiVersion, kind, metadata } = workload;
    const applied = {
      apiVersion,
      kind,
      metadata: { name: metadata.name },
      status: { conditions: [foreign] },
    };
    await sandbox.client.patch(`${pathOf(workload)}/status`, 'apply', applied, {
      query: { fieldManager: 'other' },
    });
    await patch(workload, {
      metadata: { annotations: { 'example.com/mark': 'x' } },
      spec: { active: false },
    });
    await expectConditions(train, {
      QuotaReserved: 'False/Pending: The workload is deactivated',
      Evicted: 'True/Deactivated: The workload is deactivated',
      Requeued: 'False/Deactivated: The workload is deactivated',
    });
    await runs(train, 0);

    await setActive(train, true);
    await expectConditions(train, {
      Admitted: 'True/Admitted: The workload is admitted',
      Requeued: 'True/Reactivated: The workload was reactivated',
      Foreign: 'True/Mine: stays',
    });
    await runs(train, 2);
    expect((await workloadOf(train)).metadata.annotations['example.com/mark']).toBe('x');

    await sandbox.client.request('DELETE', pathOf(workload));
    await expect
      .poll(async () => (await workloadOf(train))?.metadata.uid ?? metadata.uid)
      .not.toBe(metadata.uid);
    await expectConditions(train, { PodsReady: expect.stringMatching(/^True/) });
  });

  test('deactivates after the retry limit, and reactivating is not enough', async () => {
    const flaky = await create(job(NS, 'flaky', { queue: 'main', image: 'example.com/missing:1' }));
    const why =
      'DeactivatedDueToRequeuingLimitExceeded: The workload is deactivated due to exceeding the maximum number of re-queuing retries';
    await expectConditions(flaky, { Evicted: `True/${why}`, Requeued: `False/${why}` });
    const workload = await setActive(flaky, true);
    expect(workload.status.requeueState).toBeUndefined();
    await runs(await create(job(NS, 'after-flaky', { queue: 'main' })));
    await expectConditions(flaky, {
      Requeued: `False/${why}`,
      QuotaReserved: expect.stringMatching(/^False/),
    });

    const index = workload.status.conditions.findIndex(({ type }) => type === 'Requeued');
    const repair = [{ op: 'replace', path: `/status/conditions/${index}/reason`, value: 'Deactivated' }];
    await sandbox.client.patch(`${pathOf(workload)}/status`, 'json', repair);
    await expectConditions(flaky, { Admitted: expect.stringMatching(/^True/) });
  });

  test('stops a Job at its time limit', async () => {
    const slow = await create(job(NS, 'slow', { queue: 'main', maxExecutionSeconds: 3 }));
    await expectConditions(slow, {
      Requeued:
        'False/DeactivatedDueToMaximumExecutionTimeExceeded: The workload is deactivated due to exceeding the maximum execution time',
      DeactivationTarget: 'True/MaximumExecutionTimeExceeded: exceeding the maximum execution time',
    });
    await setActive(slow, true);
    await expect.poll(async () => (await workloadOf(slow)).spec.active).toBe(false);
  });

  test('waits for admission gates, which can only be removed', async () => {
    const gated = await create(
      job(NS, 'gated', { queue: 'main', admissionGates: ['example.com/a'], runSeconds: 1 }),
    );
    await expectConditions(gated, {
      QuotaReserved: 'False/AdmissionGated: Admission is gated by: example.com/a',
    });
    const setGates = (gates) => patch(gated, { metadata: { annotations: { [GATED_BY]: gates } } });
    await expect(setGates('example.com/a,example.com/b')).rejects.toThrow('can only remove gates');
    await setGates(null);
    await expectConditions(gated, { Finished: 'True/Succeeded: Reached expected number of succeeded pods' });
  });

  test('follows a new queue and priority, and preempts within the queue', async () => {
    await sandbox.create(
      queuePair(NS, 'small', { cpu: 2, preemption: { withinClusterQueue: 'LowerPriority' } }),
    );
    const victim = await create(job(NS, 'victim', { queue: 'small', cpu: 2, priorityClass: 'low' }));
    await runs(victim);
    const climber = await create(job(NS, 'climber', { queue: 'smal', cpu: '1500m', priorityClass: 'low' }));
    await expectConditions(climber, { QuotaReserved: "False/Inadmissible: LocalQueue smal doesn't exist" });
    await label(climber, 'queue-name', 'small');
    await expectConditions(climber, {
      QuotaReserved:
        "False/Pending: couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor team-small, 1500m more needed",
    });
    await label(climber, 'priority-class', 'urgent');
    await runs(climber);
    await expectConditions(victim, {
      Preempted: expect.stringContaining(
        `JobUID: ${climber.metadata.uid}) due to prioritization in the ClusterQueue`,
      ),
      Requeued: expect.stringMatching(/^True\/Preempted/),
    });
  });

  test('borrows within a cohort and reports usage', async () => {
    const spec = {
      cohortName: 'pool',
      resourceGroups: [resourceGroup({ pooled: { cpu: 2, memory: '8Gi' } })],
    };
    await sandbox.create(
      flavor('pooled'),
      clusterQueue('left', spec),
      clusterQueue('right', spec),
      localQueue(NS, 'left', 'left'),
    );
    await runs(await create(job(NS, 'borrower', { queue: 'left', cpu: 3 })));
    await expectConditions(await create(job(NS, 'giant', { queue: 'left', cpu: 5 })), {
      QuotaReserved: expect.stringContaining('current podset request (5) > maximum capacity (4)'),
    });
    const resources = [
      { name: 'cpu', total: '3', borrowed: '1' },
      { name: 'memory', total: '1Gi', borrowed: '0' },
    ];
    await expect
      .poll(async () => (await sandbox.client.get(kueuePath('clusterqueues/left'))).status)
      .toMatchObject({
        admittedWorkloads: 1,
        pendingWorkloads: 1,
        flavorsUsage: [{ name: 'pooled', resources }],
      });
  });

  test.each([
    ['ClusterQueue', 'clusterqueues/team-drain-a', 'drain-a', 'ClusterQueue team-drain-a is inactive'],
    ['LocalQueue', `namespaces/${NS}/localqueues/drain-b`, 'drain-b', 'LocalQueue drain-b is inactive'],
  ])('drains and restarts a %s', async (kind, path, queue, message) => {
    await sandbox.create(queuePair(NS, queue));
    const drained = await create(job(NS, queue, { queue }));
    await runs(drained);
    await sandbox.client.patch(kueuePath(path), 'merge', { spec: { stopPolicy: 'HoldAndDrain' } });
    await expectConditions(drained, {
      Evicted: `True/${kind}Stopped: The ${kind} is stopped`,
      QuotaReserved: `False/Inadmissible: ${message}`,
    });
    await sandbox.client.patch(kueuePath(path), 'merge', { spec: { stopPolicy: 'None' } });
    await expectConditions(drained, {
      Requeued: `True/${kind}Restarted: The ${kind} was restarted after being stopped`,
    });
    await expect.poll(async () => (await read(drained)).spec.suspend).toBe(false);
  });

  test('obeys admission checks', async () => {
    const check = await create(admissionCheck('capacity'));
    const active = {
      type: 'Active',
      status: 'True',
      reason: 'Active',
      message: '',
      lastTransitionTime: '2027-01-01T00:00:00Z',
    };
    await sandbox.client.patch(`${pathOf(check)}/status`, 'merge', { status: { conditions: [active] } });
    await sandbox.create(
      queuePair(NS, 'checked', { admissionChecksStrategy: { admissionChecks: [{ name: 'capacity' }] } }),
    );
    const checked = await create(job(NS, 'checked', { queue: 'checked' }));
    const answer = async (state) => {
      const admissionChecks = [
        { name: 'capacity', state, message: 'said so', lastTransitionTime: active.lastTransitionTime },
      ];
      await sandbox.client.patch(`${pathOf(await workloadOf(checked))}/status`, 'merge', {
        status: { admissionChecks },
      });
    };
    await expectConditions(checked, { QuotaReserved: expect.stringMatching(/^True/) });
    expect(summarise(await workloadOf(checked)).Admitted).toBeUndefined();
    await answer('Ready');
    await runs(checked);
    await answer('Rejected');
    await expectConditions(checked, {
      Evicted:
        'True/DeactivatedDueToAdmissionCheck: The workload is deactivated due to AdmissionCheck in Rejected state: "capacity" (said so)',
    });
  });

  test('gates a Pod until it is admitted, and deletes it on eviction', async () => {
    const single = await create(pod(NS, 'single', { queue: 'main' }));
    expect(single.spec.schedulingGates).toContainEqual({ name: 'kueue.x-k8s.io/admission' });
    await phaseOf(single).toBe('Running');
    await setActive(single, false);
    await expect.poll(() => read(single).catch((error) => error.status)).toBe(404);
  });

  test('admits the Workload of a custom kind, and leaves releasing its quota to that kind', async () => {
    await sandbox.create(openCrd('example.com/v1', 'Experiment', 'Namespaced'));
    await expect.poll(() => sandbox.client.get('/apis/example.com/v1/experiments')).toBeDefined();
    const owner = await create({
      apiVersion: 'example.com/v1',
      kind: 'Experiment',
      metadata: { namespace: NS, name: 'trial' },
    });
    await sandbox.create(workloadFor(owner, { queue: 'main' }));
    await expectConditions(owner, { Admitted: expect.stringMatching(/^True/) });
    await setActive(owner, false);
    await expectConditions(owner, {
      Evicted: expect.stringMatching(/^True\/Deactivated/),
      QuotaReserved: expect.stringMatching(/^True/),
    });
  });
});

test('work goes on after Kueue and the API server have been stopped and started', async () => {
  await sandbox.stopKueue();
  const patient = await create(job(NS, 'patient', { queue: 'main', suspend: true }));
  await sandbox.stopApiServer();
  await expect(read(patient)).rejects.toMatchObject({ status: 0 });
  await sandbox.startApiServer();
  expect(await workloadOf(patient)).toBeUndefined();
  await sandbox.startKueue();
  await expectConditions(patient, { Admitted: expect.stringMatching(/^True/) });
});
