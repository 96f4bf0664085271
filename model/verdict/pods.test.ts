import { describe, expect, test } from 'vitest';
import {
  KUEUE,
  RUNS,
  admitted,
  batchJob,
  condition,
  eventOn,
  exit,
  is,
  pending,
  podOf,
  podSpec,
  rank,
  rowOf,
  trainingJob,
  workloadOf,
} from '@/test/support/manifests';
import { ago, custom } from '@/test/support/recorded';

const said = ({ state, reason, holder, summary }) => `${state}/${reason} [${holder ?? ''}] ${summary}`;

/** A Job of one Pod. `around` makes further objects from the Pod and the Job. */
function single(status, podMore, around = () => [], jobMore) {
  const job = batchJob('job', 1, jobMore);
  const pod = podOf(job, 'job-a', status, podMore);
  return rowOf(job, pod, around(pod, job));
}

const NO_SECRET = 'MountVolume.SetUp failed for volume "creds" : secret "key" not found';
const withClaim = { spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'scratch' } }] } };
const claim = (phase, metadata) =>
  custom('v1', 'PersistentVolumeClaim', 'scratch', { metadata, status: { phase } });
const UNBOUND = is.refused('0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.');
const young = { creationTimestamp: ago(300) };
const containers = (states) => ({
  phase: 'Running',
  containerStatuses: Object.entries(states).map(([name, state]) => ({ name, state })),
});
const declaring = (...names) => ({
  spec: { template: { spec: podSpec({ containers: names.map((name) => ({ name })) }) } },
});

describe('a Pod that does not start', () => {
  test.each([
    [
      /^waiting\/starting .*secret "key"/,
      () => single(is.creating(), {}, (pod) => eventOn(pod, 'FailedMount', NO_SECRET, 60)),
    ],
    [
      /^stuck\/volume-unavailable \[key\]/,
      () =>
        single(is.creating(), {}, (pod) => [
          eventOn(pod, 'FailedMount', NO_SECRET, 800, 90),
          eventOn(
            pod,
            'FailedMount',
            'Unable to attach or mount volumes: unmounted volumes=[creds]: timed out',
          ),
        ]),
    ],
    [
      /^waiting\/pulling-image .*big:1/,
      () =>
        single(is.creating(), {}, (pod) => [
          eventOn(pod, 'FailedMount', NO_SECRET, 990, 980),
          eventOn(pod, 'Pulling', 'Pulling image "big:1"', 970, 970, 'Normal'),
        ]),
    ],
    [
      /^waiting\/starting \[\] 1 Pod starting/,
      () =>
        single(is.creating(), young, (pod) => [
          eventOn(pod, 'FailedAttachVolume', 'Multi-Attach error', 290, 290),
          eventOn(pod, 'SuccessfulAttachVolume', 'attached', 10, 10, 'Normal'),
        ]),
    ],
    [
      /^stuck\/start-stalled/,
      () =>
        single(is.creating(), {}, (pod) => [
          eventOn(pod, 'Pulling', 'Pulling image "big:1"', 970, 970, 'Normal'),
          eventOn(pod, 'Pulled', 'Successfully pulled image "big:1" in 9s', 961, 961, 'Normal'),
        ]),
    ],
    [/^running/, () => single(is.running(), {}, (pod) => eventOn(pod, 'FailedMount', NO_SECRET))],
    [
      /^stuck\/sandbox-failing \[gpu-2\].*no IP/,
      () =>
        single(is.creating(), {}, (pod) =>
          eventOn(pod, 'FailedCreatePodSandBox', 'no IP addresses available'),
        ),
    ],
    [/^stuck\/start-stalled .*on gpu-2 after 15 minutes/, () => single(is.creating())],
    [
      /^stuck\/volume-unavailable \[scratch\].*"fast" not found/,
      () =>
        single(UNBOUND, withClaim, () => [
          claim('Pending'),
          eventOn(claim(), 'ProvisioningFailed', 'storageclass "fast" not found'),
        ]),
    ],
    [
      /^waiting\/starting .*scratch is not bound/,
      () =>
        single(UNBOUND, withClaim, () => [
          claim('Pending'),
          eventOn(claim(), 'Provisioning', 'at work', 800, 800, 'Normal'),
        ]),
    ],
    [/^waiting\/unschedulable/, () => single(UNBOUND, withClaim, () => claim('Bound'))],
    [/^waiting\/unschedulable .*cpu/, () => single(is.refused(), withClaim, () => claim('Pending'))],
    [
      /^waiting\/starting .*scratch/,
      () =>
        single(is.unheard(), { ...withClaim, ...young }, () =>
          claim('Pending', { annotations: { 'volume.kubernetes.io/selected-node': 'gpu-2' } }),
        ),
    ],
    [
      /^stuck\/volume-unavailable/,
      () =>
        single(
          is.refused('0/2 nodes are available: 2 node(s) had volume node affinity conflict.'),
          withClaim,
          () => claim('Bound'),
        ),
    ],
    [
      /^waiting\/unschedulable/,
      () =>
        single(
          is.refused(
            '0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had volume node affinity conflict.',
          ),
          withClaim,
          () => claim('Bound'),
        ),
    ],
    [
      /^stuck\/device-unavailable \[shared-gpu\]/,
      () =>
        single(is.unheard(), {
          spec: { resourceClaims: [{ name: 'gpu', resourceClaimName: 'shared-gpu' }] },
        }),
    ],
    [
      /^stuck\/scheduler-silent/,
      () =>
        single(
          { ...is.unheard(), resourceClaimStatuses: [{ name: 'gpu', resourceClaimName: 'made' }] },
          { spec: { resourceClaims: [{ name: 'gpu', resourceClaimTemplateName: 'one' }] } },
        ),
    ],
  ])('%s', (expected, row) => expect(said(row())).toMatch(expected));

  const quota = (requested, limited) =>
    `Error creating: pods "x" is forbidden: exceeded quota: team, requested: requests.cpu=${requested}, used: requests.cpu=3, limited: requests.cpu=${limited}`;
  test.each([
    [quota(2, 4), 'NonIndexed', /^waiting\/namespace-quota-full \[team\]/],
    [quota(2, 4), 'Indexed', /^stuck\/pod-creation-failing \[team\]/],
    [quota(2, 6), 'Indexed', /^waiting\/namespace-quota-full/],
    [quota('2500m', 2), 'NonIndexed', /^stuck\/pod-creation-failing \[team\]/],
    [
      'Error creating: pods "x" is forbidden: failed quota: team: must specify limits.cpu',
      'Indexed',
      /^stuck.*\[team\]/,
    ],
    [
      'Error creating: admission webhook "policy.example.com" denied the request: no',
      'Indexed',
      /^stuck.*\[policy.example.com\]/,
    ],
  ])('refused with "%s", as one of three %s', (message, completionMode, expected) => {
    const job = batchJob('job', 3, { spec: { completionMode }, status: { active: 1 } });
    expect(said(rowOf(job, podOf(job, 'a'), eventOn(job, 'FailedCreate', message)))).toMatch(expected);
  });
});

describe('a Pod or job that does not end', () => {
  const tracked = { finalizers: ['batch.kubernetes.io/job-tracking'] };
  const deletedIn = (seconds) => ({ deletionTimestamp: ago(-seconds), deletionGracePeriodSeconds: 1800 });
  const suspended = (seconds) => ({
    spec: { suspend: true },
    status: { conditions: [condition('Suspended', seconds)] },
  });
  const deleted = (seconds) => ({
    metadata: { deletionTimestamp: ago(seconds), finalizers: ['example.com/keep'] },
  });
  const evicted = (_, job) =>
    admitted(job, { main: 1 }, { conditions: [condition('Evicted', 900, { reason: 'Preempted' })] });
  test.each([
    [
      /^stuck\/sidecar-running \[injected\]/,
      () => single(containers({ main: exit(0, 600), injected: RUNS })),
    ],
    [
      /^stuck\/sidecar-running.*exited with code 3/,
      () => single(containers({ main: exit(3, 600), 'istio-proxy': RUNS })),
    ],
    [/^waiting\/stopping/, () => single(containers({ main: exit(0, 20), 'istio-proxy': RUNS }))],
    [
      /^running/,
      () =>
        single(containers({ fetch: exit(0, 600), main: RUNS }), {}, undefined, declaring('fetch', 'main')),
    ],
    [/^running/, () => single(containers({ 'istio-proxy': exit(0, 600), main: RUNS }))],
    [
      /^stuck\/sidecar-running/,
      () =>
        single(
          containers({ main: exit(0, 600), 'cloud-sql-proxy': RUNS }),
          {},
          undefined,
          declaring('main', 'cloud-sql-proxy'),
        ),
    ],
    [/^waiting\/starting/, () => single(is.ended(exit(0, 20)), tracked)],
    [/^waiting\/retry-backoff/, () => single(is.ended(exit(1, 300)), tracked)],
    [
      /^stuck\/pod-uncounted/,
      () =>
        single(is.ended(exit(1, 300)), tracked, undefined, {
          status: { uncountedTerminatedPods: { failed: ['uid-job-a'] } },
        }),
    ],
    [
      /^waiting\/stopping .*being deleted/,
      () => single(is.running(), deletedIn(600), undefined, deleted(900)),
    ],
    [/^stuck\/deletion-overdue \[example.com\/keep\]/, () => rowOf(batchJob('job', 1, deleted(900)))],
    [
      /^stuck\/stop-overdue .*suspended, yet 1 Pod still runs/,
      () => single(is.running(), {}, undefined, suspended(900)),
    ],
    [/^held\/suspended/, () => single(is.running(), {}, undefined, suspended(20))],
    [/^held\/suspended/, () => single(is.running(), deletedIn(600), undefined, suspended(900))],
    [/^waiting\/stopping/, () => single(is.running(), deletedIn(-60), evicted)],
    [/^stuck\/stop-overdue \[gpu-2\].*past the time/, () => single(is.running(), deletedIn(-600), evicted)],
    [
      /^stuck\/stop-overdue .*has no quota, yet 1 Pod still runs/,
      () => single(is.running(), {}, (_, job) => workloadOf(job, { main: 1 }, pending('Preempted'))),
    ],
  ])('%s', (expected, row) => expect(said(row())).toMatch(expected));
});

describe('a gang', () => {
  /** A PyTorchJob with a master and three workers, of which the last is as given. */
  function gang(last, { around = () => [], master, ...more } = {}) {
    const job = trainingJob('PyTorchJob', 'pytorchReplicaSpecs', 3, more);
    const odd = last && rank(job, 'worker', 2, last);
    return rowOf(
      job,
      admitted(job, { master: 1, worker: 3 }),
      rank(job, 'master', 0, master),
      [0, 1].map((index) => rank(job, 'worker', index)),
      odd ? [odd, around(odd)] : [],
    );
  }
  const elastic = { spec: { elasticPolicy: { minReplicas: 2 } } };
  const crashing = is.waiting('CrashLoopBackOff', { lastState: exit(1, 30) });
  test.each([
    [/^running\/null \[\] 4 Pods running\.$/, undefined, () => gang(is.running())],
    [/^running/, '2', () => gang(is.ended(exit(0, 600)))],
    [
      /^stuck\/volume-unavailable .*1 of 4 Pods \(worker-2\)/,
      '8',
      () => gang(is.creating(), { around: (pod) => eventOn(pod, 'FailedMount', NO_SECRET) }),
    ],
    [/^stuck\/start-stalled .*worker-2/, '8', () => gang(is.creating())],
    [/^stuck\/gang-incomplete .*1 of the 4 Pods/, '8', () => gang(undefined)],
    [/^waiting\/unschedulable .*worker-2/, '8', () => gang(is.refused(), { master: crashing })],
    [
      /^stuck\/container-waiting .*ErrImagePull.*worker-2/,
      '8',
      () => gang(is.waiting('ErrImagePull'), { master: crashing }),
    ],
    [/^running.*3 Pods running\. 1 of 4 Pods without a node/, '2', () => gang(is.refused(), elastic)],
    [/^running/, '2', () => gang(undefined, elastic)],
  ])('%s, and wastes %s CPUs', (expected, wasted, judge) => {
    const row = judge();
    expect(said(row)).toMatch(expected);
    expect([row.reserved.cpu, row.wasted.cpu, row.idle]).toEqual(['8', wasted, false]);
  });

  test.each([
    ['Indexed', { cpu: '128', pods: '64' }],
    ['NonIndexed', { cpu: '2', pods: '1' }],
  ])('one of 64 %s Pods cannot mount', (completionMode, wasted) => {
    const job = batchJob('job', 64, { spec: { completionMode } });
    const pods = Array.from({ length: 64 }, (_, index) =>
      podOf(job, `job-${index}`, index === 17 ? is.creating() : undefined),
    );
    const row = rowOf(job, admitted(job, { main: 64 }), pods, eventOn(pods[17], 'FailedMount', NO_SECRET));
    expect(said(row)).toMatch(/^stuck.*1 of 64 Pods \(job-17\)/);
    expect(row.wasted).toEqual(wasted);
  });

  test('independent Pods that come and go leave a job running, with nothing wasted', () => {
    const job = batchJob('job', 3, { spec: { completions: 100 } });
    const fresh = { creationTimestamp: ago(2) };
    const pods = [
      podOf(job, 'a'),
      podOf(job, 'b', is.unheard(), fresh),
      podOf(job, 'c', is.creating(), fresh),
    ];
    const row = rowOf(job, admitted(job, { main: 3 }), pods);
    expect([row.state, row.wasted]).toEqual(['running', {}]);
  });
});

describe('reserved and wasted', () => {
  const job = batchJob('job', 4, { status: { active: 1, succeeded: 3 } });
  test('reclaimed Pods are no longer reserved', () => {
    const row = rowOf(
      job,
      admitted(job, { main: 4 }, { reclaimablePods: [{ name: 'main', count: 3 }] }),
      podOf(job, 'a'),
    );
    expect([row.reserved, row.wasted]).toEqual([{ cpu: '2', pods: '1' }, {}]);
  });

  test.each([
    [60, {}, false],
    [600, { cpu: '8', pods: '4' }, true],
  ])('admitted %d seconds ago with no Pod running', (seconds, wasted, idle) => {
    const row = rowOf(job, admitted(job, { main: 4 }, {}, seconds), podOf(job, 'a', is.refused()));
    expect([row.wasted, row.idle]).toEqual([wasted, idle]);
  });

  test('is unknown where the Workload cannot be seen', () => {
    const queued = batchJob('job', 1, { metadata: { labels: { [`${KUEUE}queue-name`]: 'main' } } });
    expect(rowOf(queued, podOf(queued, 'a'))).toMatchObject({ reserved: null, wasted: null });
  });
});

describe('a failure', () => {
  const failed = (reason = 'BackoffLimitExceeded', message = '') => ({
    status: { active: 0, conditions: [condition('Failed', 10, { reason, message })] },
  });
  const disrupted = (reason) =>
    is.ended(exit(137, 60), { conditions: [condition('DisruptionTarget', 70, { reason })] });
  test.each([
    [
      'oom-killed',
      is.ended(exit(137, 60, 'OOMKilled')),
      /^Pod job-a ran out of memory \(limit 2 GiB\) on gpu-2\.$/,
    ],
    ['exit-code', is.ended(exit(137, 60)), /exited with code 137/],
    [
      'init-failed',
      { phase: 'Failed', initContainerStatuses: [{ name: 'fetch', state: exit(2, 60) }] },
      /^Init container fetch/,
    ],
    ['evicted', disrupted('EvictionByEvictionAPI'), /evicted from gpu-2/],
    ['preempted', disrupted('PreemptionByScheduler'), /preempted/],
    ['node-lost', disrupted('DeletionByPodGC'), /node gpu-2/],
    [
      'node-lost',
      { ...disrupted('TerminationByKubelet'), reason: 'Terminated', message: 'node shutdown' },
      /shutdown/,
    ],
    [
      'device-error',
      { phase: 'Failed', reason: 'UnexpectedAdmissionError', message: 'no healthy devices present' },
      /healthy/,
    ],
    ['deadline', is.ended(exit(143, 60), { reason: 'DeadlineExceeded' }), /deadline/],
    ['unknown', { phase: 'Failed' }, /failed on gpu-2/],
  ])('of a Pod: %s', (cause, status, summary) => {
    const row = single(status, {}, undefined, failed());
    expect(row).toMatchObject({
      state: 'failed',
      reason: null,
      failure: { cause, pod: 'job-a', node: 'gpu-2' },
    });
    expect(row.summary).toMatch(summary);
  });

  test.each([
    ['DeadlineExceeded', 'Job was active longer than specified deadline', { cause: 'deadline' }],
    ['BackoffLimitExceeded', 'Job has reached the specified backoff limit', { cause: 'unknown', pod: null }],
    [
      'PodFailurePolicy',
      'Container main for pod team/job-a failed with exit code 42 matching FailJob rule at index 0',
      { cause: 'exit-code', pod: 'job-a', container: 'main', exitCode: 42 },
    ],
  ])('whose Pods are gone: %s', (reason, message, failure) => {
    expect(rowOf(batchJob('job', 1, failed(reason, message))).failure).toMatchObject(failure);
  });

  test("is in a container's last state while it retries", () => {
    const lastState = exit(137, 30, 'OOMKilled');
    const failure = { cause: 'oom-killed', container: 'main', exitCode: 137 };
    expect(single(is.waiting('CrashLoopBackOff', { lastState }))).toMatchObject({ state: 'stuck', failure });
    expect(single(is.running({ lastState }))).toMatchObject({ state: 'running', failure });
  });

  test('is not how a Pod takes being deleted', () => {
    expect(
      single(is.ended(exit(143, 10)), { deletionTimestamp: ago(-10), deletionGracePeriodSeconds: 30 })
        .failure,
    ).toBeNull();
  });

  test('of a gang is that of the rank that brought the others down', () => {
    const job = trainingJob(
      'PyTorchJob',
      'pytorchReplicaSpecs',
      4,
      failed('PyTorchJobFailed', '1 Master replica(s) failed'),
    );
    const ranks = [
      rank(job, 'master', 0, is.ended(exit(1, 61))),
      rank(job, 'worker', 3, is.ended(exit(137, 60, 'OOMKilled'))),
      rank(job, 'worker', 1, is.ended(exit(1, 20))),
    ];
    expect(rowOf(job, ranks).summary).toBe('worker-3 ran out of memory (limit 2 GiB) on gpu-2.');
  });
});

describe("Kueue's causes", () => {
  const job = batchJob('job', 20, { spec: { suspend: true }, status: { active: 0 } });
  const inMain = (cause) => pending(`couldn't assign flavors to pod set main: ${cause}`);
  const tooLarge = inMain(
    'insufficient quota for cpu in flavor f, previously considered podsets requests (0) + current podset request (40) > maximum capacity (9)',
  );
  const topology = (excluded) =>
    inMain(`topology "t" doesn't allow to fit any of 2 pod(s). Total nodes: 3; excluded: ${excluded}`);
  const retry = (seconds, more) => ({
    ...pending('evicted'),
    admissionChecks: [{ name: 'capacity', state: 'Retry', lastTransitionTime: ago(seconds), ...more }],
  });
  test.each([
    [/^waiting\/waiting-for-quota/, tooLarge, { minCount: 4 }],
    [/^stuck\/never-fits .*10 cpu for the 5 Pods/, tooLarge, { minCount: 5 }],
    [
      /^stuck\/topology-never-fits .*gpu=present/,
      topology('nodeSelector: 1, taint "gpu=present:NoSchedule": 2'),
    ],
    [
      /^waiting.*excluded: resource "cpu": 1, taint "a=b:NoSchedule": 2/,
      topology('resource "cpu": 1, taint "a=b:NoSchedule": 2'),
    ],
    [/^stuck\/workload-on-hold/, pending('Job is on hold', { reason: 'OnHold' })],
    [/^waiting\/requeue-backoff .*capacity/, retry(30)],
    [/^waiting\/requeue-backoff/, retry(600, { requeueAfterSeconds: 3600 })],
    [/^stuck\/admission-check-overdue \[capacity\]/, retry(600)],
  ])('%s', (expected, status, podSet) => {
    expect(said(rowOf(job, workloadOf(job, { main: 20 }, status, podSet)))).toMatch(expected);
  });

  test('a replacement Pod that waits for a healthy node is not overdue on its gate', () => {
    const row = single(
      is.unheard(),
      { spec: { schedulingGates: [{ name: `${KUEUE}topology` }] } },
      (_, owner) => admitted(owner, { main: 1 }, { unhealthyNodes: [{ name: 'gpu-7' }] }),
    );
    expect(said(row)).toMatch(/^stuck\/node-lost \[gpu-7\]/);
  });

  test('an admission gate that Kueue ignores is noted, and holds nothing', () => {
    const metadata = { annotations: { [`${KUEUE}admission-gated-by`]: 'example.com/approval' } };
    const row = single(is.running(), {}, (_, owner) => admitted(owner, { main: 1 }), { metadata });
    expect(row).toMatchObject({ state: 'running', gates: [], notes: ['admission-gate-ignored'] });
  });
});
