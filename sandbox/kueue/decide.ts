import { isTrue } from '../conditions';
import { keyOf, type Manifest } from '../objects';
import type { Write } from '../reconciler';
import { LIFECYCLE, type Context } from './lifecycle';
import type { Workload } from './objects';
import { ownersIn, type Owner } from './owners';
import { followOwner, steerOwner } from './ownership';
import { clusterQueueStatus, localQueueStatus } from './queue-status';
import { isQueued, schedule } from './scheduler';

const ownerUid = (workload: Workload) =>
  workload.metadata.ownerReferences?.find((each) => each.controller)?.uid;

const statusOnly = (before: Manifest, after: Manifest) =>
  before.spec === after.spec && before.metadata === after.metadata;

function writeFor(before: Manifest, after: Manifest): Write[] {
  return before === after ? [] : [{ verb: statusOnly(before, after) ? 'status' : 'update', object: after }];
}

/** The first step that has something to do. */
function advance(workload: Workload, owner: Owner | undefined, context: Context): Workload {
  if (isTrue(workload, 'Finished')) return workload;
  for (const step of LIFECYCLE) {
    const next = step(workload, context);
    if (next !== workload) return next;
  }
  return owner ? followOwner(workload, owner, context.cluster, context.now) : workload;
}

/** The Kueue stand-in's whole mind: the writes, at most one per object, that move the cluster on by a step. */
export function decide(context: Context): Write[] {
  const { cluster, now } = context;
  const owners = new Map(ownersIn(cluster).map((owner) => [owner.object.metadata.uid, owner]));
  const workloadOf = new Map(cluster.workloads.map((workload) => [ownerUid(workload), workload]));

  const steps = cluster.workloads.map((before) => ({
    before,
    after: advance(before, owners.get(ownerUid(before)), context),
  }));
  // A Workload that is busy with a step keeps its place in the cycle, and gets its answer in the next round.
  const queued = steps
    .filter(({ before, after }) => isQueued(before) && isQueued(after))
    .map(({ after }) => after);
  const outcomes = new Map(schedule(queued, cluster, now).map((workload) => [keyOf(workload), workload]));

  return [
    ...steps.flatMap(({ before, after }) =>
      writeFor(before, after === before ? (outcomes.get(keyOf(before)) ?? after) : after),
    ),
    ...[...owners].flatMap(([uid, owner]) => steerOwner(owner, workloadOf.get(uid), cluster) ?? []),
    ...cluster.clusterQueues.flatMap((queue) => writeFor(queue, clusterQueueStatus(queue, cluster, now))),
    ...cluster.localQueues.flatMap((queue) => writeFor(queue, localQueueStatus(queue, cluster, now))),
  ];
}
