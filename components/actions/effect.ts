import type { ActionSpec, Target } from '@/model/api/actions';
import type { JobDetail } from '@/model/api/detail';
import type { QueuesView } from '@/model/api/queues';
import { ApiError, getJson } from '../live/api';
import { jobApiPath } from '../live/urls';

/** Whether the watched job shows what the action was for. `job` is `null` once the target's UID is gone. */
export function jobShowsEffect(spec: ActionSpec, target: Target, job: JobDetail | null): boolean {
  if (spec.action === 'delete' || spec.action === 'recreate') return job === null;
  // A plain Pod is a row only while it is gated.
  if (job === null) return spec.action === 'release-gate';
  const keptBack = job.activeness === 'inactive' || job.activeness === 'suspended';
  switch (spec.action) {
    case 'hold':
    case 'deactivate':
      return keptBack && job.pods.running === 0 && job.reason !== 'stopping' && job.reason !== 'stop-overdue';
    case 'resume':
      return !keptBack && !job.notes.includes('active-label-unenforced');
    case 'reactivate':
      return !keptBack && job.reason !== 'requeue-blocked';
    case 'release-gate': {
      if (!job.gates.includes(spec.gate)) return true;
      // Other Pods may keep the gate: those not chosen, and those made since.
      const chosen = new Set(target.pods);
      return (
        chosen.size > 0 &&
        !job.evidence.pods.some((pod) => chosen.has(pod.uid) && pod.gates.includes(spec.gate))
      );
    }
    case 'move-queue':
      return job.queue === spec.queue;
    case 'set-priority':
      return job.priorityClass === spec.priorityClass;
    default:
      return false;
  }
}

async function watchedJob(target: Target): Promise<JobDetail | null> {
  try {
    return await getJson<JobDetail>(`${jobApiPath(target)}?uid=${encodeURIComponent(target.uid ?? '')}`);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  }
}

/** Asks the server's watch, which feeds the stream, since a changed job often leaves the streamed window. */
export async function clusterShowsEffect(spec: ActionSpec, target: Target): Promise<boolean> {
  if (spec.action !== 'stop-queue' && spec.action !== 'resume-queue')
    return jobShowsEffect(spec, target, await watchedJob(target));
  const { clusterQueues, localQueues } = await getJson<QueuesView>('/queues');
  const queue = [...clusterQueues, ...localQueues].find(({ uid }) => uid === target.uid);
  const wanted = spec.action === 'stop-queue' ? (spec.drain ? 'HoldAndDrain' : 'Hold') : 'None';
  return queue !== undefined && (queue.stopPolicy ?? 'None') === wanted;
}
