import type { PlanContext } from '@/model/actions/plan';
import { GATE_PERMISSION, gateInfo } from '@/model/gate-catalog';
import type { Permission } from '../kube/access-review';
import type { Cluster } from '../source/source';
import type { Store } from '../store/store';
import type { Viewer } from '../store/viewer';
import type { Reports } from '../views/reports';

/** What actions are planned from. */
export interface Sources {
  cluster: Cluster;
  store: Store;
  reports: Reports;
}

export function planContext(
  { cluster, store, reports }: Sources,
  namespace: string,
  viewer: Viewer,
): PlanContext {
  const settings = reports.settings(viewer);
  return {
    now: cluster.client.now(),
    controller: reports.controller(namespace),
    settings,
    exists: (uid) => store.graph.get(uid) !== undefined,
    isMultiKueue: (queue) => settings.isMultiKueue(queue, namespace),
  };
}

/** `undefined` for a gate that anyone who may patch the object may release. */
export const gatePermission = (
  { reports }: Sources,
  gate: string,
  namespace: string,
): Permission | undefined =>
  gateInfo(gate, 'scheduling', reports.gateConfig).protected
    ? { ...GATE_PERMISSION, namespace, name: gate }
    : undefined;
