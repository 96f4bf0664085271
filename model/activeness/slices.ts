import type { Workload } from '../objects/types';
import { holdsQuota, isUnfinished } from '../objects/workload';

/**
 * The running slice of an elastic job that is growing. Its replacement must stay active until this one has ended:
 * if Kueue finds both evicted it finishes both, and the job runs on with no Workload and no quota.
 */
export const sliceToStopFirst = (workloads: readonly Workload[]) =>
  workloads.some((slice) => slice.replacesSlice && isUnfinished(slice) && !holdsQuota(slice))
    ? workloads.find(holdsQuota)
    : undefined;
