import { describe, expect, test } from 'vitest';
import { EXPECTED, ago, custom, ownedBy, recorded, setCondition } from '@/test/support/recorded';

const K = 'kueue.x-k8s.io/';
const verdict = (row) => `${row?.state}/${row?.reason}`;
const verdicts = (rows) => Object.fromEntries(rows.map((row) => [row.name, verdict(row)]));

test('managed fields and the API version change no verdict', () => {
  const cluster = recorded();
  for (const object of cluster.objects) {
    delete object.metadata.managedFields;
    object.apiVersion = object.apiVersion.replace(`${K}v1beta2`, `${K}v1beta1`);
  }
  expect(verdicts(cluster.rows())).toEqual(verdicts(EXPECTED.rows));
});

describe('a pod group with a Workload', () => {
  const members = (c) => [0, 1, 2].map((index) => c.find('Pod', `ring-${index}`));
  const ring = (c) => c.find('Workload', 'ring');
  const loseQuota = (c) => {
    setCondition(ring(c), 'QuotaReserved', { status: 'False', reason: 'Pending', message: 'Preempted' });
    setCondition(ring(c), 'Admitted', { status: 'False' });
  };
  const madeBy = (c, kind) =>
    (ring(c).metadata.ownerReferences = ownedBy(custom('a/v1', kind, 'ring'), false));

  test.each([
    ['lost a Pod', 'stuck/pod-group-incomplete', (c) => c.drop(members(c)[0])],
    [
      'lost its Pods to a preemption',
      'stuck/pod-group-incomplete',
      (c) => {
        loseQuota(c);
        setCondition(ring(c), 'WaitingForReplacementPods', { reason: 'Preempted' });
        for (const pod of members(c)) pod.status.phase = 'Failed';
      },
    ],
    [
      'failed for good, and no Pod can be seen',
      'failed/null',
      (c) => {
        setCondition(ring(c), 'Finished', { reason: 'Succeeded', message: 'Pods succeeded: 2/3.' });
        c.drop(...c.objects.filter(({ kind }) => kind === 'Pod'));
      },
    ],
    [
      'is admitted before all its Pods exist',
      'running/null',
      (c) => {
        members(c)[1].metadata.annotations[`${K}pod-group-fast-admission`] = 'true';
        c.drop(members(c)[0]);
      },
    ],
    [
      'has only its leader until it is admitted',
      'waiting/waiting-for-quota',
      (c) => {
        madeBy(c, 'LeaderWorkerSet');
        loseQuota(c);
        setCondition(ring(c), 'WaitingForReplacementPods', { reason: 'PodsFailed' });
        members(c)[0].spec = { schedulingGates: [{ name: `${K}admission` }] };
        members(c)[0].status = { phase: 'Pending' };
        c.drop(...members(c).slice(1));
      },
    ],
    [
      'is admitted, and its StatefulSet makes no Pod',
      'waiting/starting',
      (c) => {
        madeBy(c, 'StatefulSet');
        setCondition(ring(c), 'Admitted', { lastTransitionTime: ago(300) });
        setCondition(ring(c), 'PodsReady', undefined);
        c.drop(...members(c));
      },
    ],
  ])('%s', (_, expected, edit) => {
    const cluster = recorded();
    edit(cluster);
    expect(verdict(cluster.row('ring'))).toBe(expected);
  });
});

describe('an owner of another kind', () => {
  /** Gives the Workload and Pods of the Job `admitted` to other owners, and drops the Job. */
  function handOver(top, podOwner = top) {
    const cluster = recorded();
    const [workload, pods] = [cluster.workload('admitted'), cluster.pods('admitted')];
    workload.metadata.ownerReferences = ownedBy(top);
    for (const pod of pods) pod.metadata.ownerReferences = ownedBy(podOwner);
    cluster.drop(cluster.job('admitted'));
    return { cluster, workload, pods };
  }
  const jobSet = (more) => custom('jobset.x-k8s.io/v1alpha2', 'JobSet', 'set', more);

  test.each([true, false])('a RayJob has the Pods of its RayCluster (readable: %s)', (readable) => {
    const top = custom('ray.io/v1', 'RayJob', 'ray');
    const middle = custom('ray.io/v1', 'RayCluster', 'nodes', {
      metadata: { ownerReferences: ownedBy(top) },
    });
    const { cluster, pods } = handOver(top, middle);
    if (readable) cluster.objects.push(top, middle);
    pods[0].spec.schedulingGates = [{ name: 'example.com/data' }];
    expect(cluster.row('ray')).toMatchObject({ reason: 'scheduling-gated', gates: ['example.com/data'] });
    expect(cluster.rows()).toHaveLength(EXPECTED.rows.length);
  });

  test('a PyTorchJob is suspended through its run policy', () => {
    const top = custom('kubeflow.org/v1', 'PyTorchJob', 'torch', { spec: { runPolicy: { suspend: true } } });
    const { cluster, pods } = handOver(top);
    cluster.objects.push(top);
    cluster.drop(...pods);
    expect(verdict(cluster.row('torch'))).toBe('stuck/start-overdue');
  });

  test.each([
    ['example.com/typo', undefined, 'stuck/owner-silent'],
    ['example.com/sets', { restarts: 0 }, 'running/null'],
    ['jobset.sigs.k8s.io/jobset-controller', undefined, 'stuck/owner-silent'],
    ['jobset.sigs.k8s.io/jobset-controller', { restarts: 0 }, 'stuck/start-stalled'],
  ])('a JobSet under %s with the status %j is %s', (managedBy, status, expected) => {
    const top = jobSet({ spec: { managedBy }, status });
    const { cluster, pods } = handOver(top);
    cluster.objects.push(top);
    cluster.drop(...pods);
    expect(verdict(cluster.row('set'))).toBe(expected);
  });

  test.each([
    ['Succeeded', 'succeeded/null'],
    ['Failed', 'failed/null'],
    ['FailedToStart', 'stuck/workload-finished'],
    ['OwnerNotFound', 'undefined/undefined'],
  ])('known by reference only, with a Workload that finished as %s, is %s', (reason, expected) => {
    const { cluster, workload, pods } = handOver(jobSet());
    cluster.drop(...pods);
    setCondition(workload, 'Finished', { reason });
    expect(verdict(cluster.row('set'))).toBe(expected);
  });

  test("a CronJob's Job is the row", () => {
    const cluster = recorded();
    const nightly = custom('batch/v1', 'CronJob', 'nightly');
    cluster.job('admitted').metadata.ownerReferences = ownedBy(nightly);
    cluster.objects.push(nightly);
    expect(verdicts(cluster.rows())).toEqual(verdicts(EXPECTED.rows));
  });
});

test('a finished slice that was inactive does not enforce the label', () => {
  const cluster = recorded();
  const old = structuredClone(cluster.workload('admitted'));
  Object.assign(old.metadata, { name: 'old', uid: 'old' });
  old.spec.active = false;
  setCondition(old, 'Finished', { reason: 'OutOfSync' });
  cluster.objects.push(old);
  cluster.job('admitted').metadata.labels[`${K}active`] = 'false';
  expect(cluster.row('admitted').notes).toEqual(['active-label-unenforced']);
});
