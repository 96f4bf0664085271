import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { KUEUE_GROUP } from '@/model/names';
import type { KubeClient } from '@/server/kube/client';
import type { Certificate } from '../certificate';
import { close, listen, LOOPBACK } from '../loopback';
import type { Job, Pod } from '../objects';
import { until } from '../poll';
import { Reconciler, type Running } from '../reconciler';
import { decide } from './decide';
import type {
  AdmissionCheck,
  Cluster,
  ClusterQueue,
  LocalQueue,
  PriorityClass,
  ResourceFlavor,
  WaitForPodsReady,
  Workload,
} from './objects';
import { keepBack, refuseEdit } from './review';
import type { KueueVersion } from './versions';
import { jobsAreSuspendedOnCreation, registerHooks } from './webhooks';

interface Review {
  request: { uid: string; object: Job | Pod; oldObject: Job | Pod | null };
}

function answer({ request: { uid, object, oldObject } }: Review, cluster: Cluster) {
  const refusal = oldObject && refuseEdit(oldObject, object);
  const patch = Buffer.from(JSON.stringify(oldObject ? [] : keepBack(object, cluster))).toString('base64');
  const verdict = refusal
    ? { allowed: false, status: { code: 403, message: refusal } }
    : { allowed: true, patchType: 'JSONPatch', patch };
  return JSON.stringify({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid, ...verdict },
  });
}

function mirrorCluster(reconciler: Reconciler, version: KueueVersion): () => Cluster {
  const kueue = `${KUEUE_GROUP}/${version}`;
  const jobs = reconciler.mirror<Job>('batch/v1', 'Job');
  const pods = reconciler.mirror<Pod>('v1', 'Pod');
  const namespaces = reconciler.mirror('v1', 'Namespace');
  const workloads = reconciler.mirror<Workload>(kueue, 'Workload');
  const localQueues = reconciler.mirror<LocalQueue>(kueue, 'LocalQueue');
  const clusterQueues = reconciler.mirror<ClusterQueue>(kueue, 'ClusterQueue');
  const flavors = reconciler.mirror<ResourceFlavor>(kueue, 'ResourceFlavor');
  const checks = reconciler.mirror<AdmissionCheck>(kueue, 'AdmissionCheck');
  const priorityClasses = reconciler.mirror<PriorityClass>(kueue, 'WorkloadPriorityClass');
  const podPriorityClasses = reconciler.mirror<PriorityClass>('scheduling.k8s.io/v1', 'PriorityClass');
  return () => ({
    jobs: jobs(),
    pods: pods(),
    namespaces: namespaces(),
    workloads: workloads(),
    localQueues: localQueues(),
    clusterQueues: clusterQueues(),
    flavors: flavors(),
    checks: checks(),
    priorityClasses: priorityClasses(),
    podPriorityClasses: podPriorityClasses(),
  });
}

/** The Kueue stand-in: its webhook and its control loop. */
export async function startKueueStandIn(
  client: KubeClient,
  { cert, key, caBundle }: Certificate,
  version: KueueVersion,
  waitForPodsReady: WaitForPodsReady,
): Promise<Running> {
  const reconciler = new Reconciler(client, version);
  const cluster = mirrorCluster(reconciler, version);
  const loop = await reconciler.run((now) => decide({ cluster: cluster(), waitForPodsReady, now }));
  const server = createServer({ cert, key }, (request, response) => {
    json(request)
      .then((review) =>
        response.setHeader('content-type', 'application/json').end(answer(review as Review, cluster())),
      )
      .catch(() => response.destroy());
  });
  const origin = `https://${LOOPBACK}:${await listen(server)}`;
  const stop = () => loop.stop().then(() => close(server));
  try {
    await registerHooks(client, 'Mutating', { origin, caBundle }, [
      { path: '/job', apiVersion: 'batch/v1', resources: ['jobs'], operations: ['CREATE', 'UPDATE'] },
      { path: '/pod', apiVersion: 'v1', resources: ['pods'], operations: ['CREATE'], queuedOnly: true },
    ]);
    await until("the Kueue stand-in's webhook", () => jobsAreSuspendedOnCreation(client));
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
