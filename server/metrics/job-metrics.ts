/** Figures about the cluster's jobs. No label holds a job's or a namespace's name. */
import { Gauge, Histogram, type Registry } from 'prom-client';
import type { Phase } from '@/model/api/detail';
import { STATES, isFinished } from '@/model/verdict/states';
import { idleQuota } from '@/model/views/idle-quota';
import { phaseOf } from '@/model/views/timeline';
import type { Store } from '../store/store';

/** Queues and resources are named by the cluster, so only the busiest get a series. */
const MAX_IDLE_SERIES = 500;
const PHASE_BUCKETS = [1, 5, 15, 60, 300, 900, 3600, 14_400, 86_400];

function timePhases(store: Store, registry: Registry): (key: string) => number | undefined {
  const durations = new Histogram({
    name: 'gatehouse_phase_duration_seconds',
    help: 'How long jobs spent in a phase that they have left. Gated time and scheduling time are separate phases.',
    labelNames: ['phase'],
    buckets: PHASE_BUCKETS,
    registers: [registry],
  });
  for (const phase of ['queued', 'gated', 'scheduling'] satisfies Phase[]) durations.zero({ phase });
  /** A phase can outlast the cause that it began with. */
  const began = new Map<string, number>();
  store.subscribe((changes) => {
    for (const { before, after } of changes) {
      const phase = before && phaseOf(before);
      if (!before || !phase || phase === 'running') continue;
      const since = began.get(before.key) ?? before.since;
      if (after && phaseOf(after) === phase) {
        began.set(before.key, since);
      } else {
        began.delete(before.key);
        durations.observe({ phase }, Math.max(store.now() - since, 0) / 1000);
      }
    }
  });
  return (key) => began.get(key);
}

/** Returns the function that brings the gauges up to date. */
export function jobMetrics(store: Store, registry: Registry): () => void {
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `gatehouse_${name}`, help, labelNames, registers: [registry] });
  const jobs = gauge('jobs', 'Jobs by state and reason.', 'state', 'reason');
  const oldest = gauge(
    'oldest_wait_seconds',
    'The longest current wait, by state and reason.',
    'state',
    'reason',
  );
  const inPhase = gauge(
    'phase_oldest_seconds',
    'The longest that a job has now been in each phase.',
    'phase',
  );
  const idleJobs = gauge(
    'idle_quota_jobs',
    'Jobs with quota that has done no work for longer than the grace period.',
    'cluster_queue',
  );
  const idle = gauge('idle_quota', 'That quota, in cores, bytes or units.', 'cluster_queue', 'resource');
  const phaseBegan = timePhases(store, registry);

  return () => {
    for (const metric of [jobs, oldest, inPhase, idleJobs, idle]) metric.reset();
    // No series is better than a zero that is not true.
    if (!store.isOpen) return;
    const all = [...store.all()];
    const causes = new Map<string, { state: string; reason: string; count: number; since?: number }>();
    const phases = new Map<Phase, number>();
    for (const entry of all) {
      const { state, reason } = entry.row;
      const key = `${state} ${reason}`;
      const cause = causes.get(key) ?? { state, reason: reason ?? '', count: 0 };
      causes.set(key, cause);
      cause.count++;
      const phase = phaseOf(entry);
      if (!phase || state === 'running' || isFinished(state)) continue;
      cause.since = Math.min(cause.since ?? Infinity, entry.since);
      phases.set(phase, Math.min(phases.get(phase) ?? Infinity, phaseBegan(entry.key) ?? entry.since));
    }
    const age = (since: number) => Math.max(store.now() - since, 0) / 1000;
    for (const state of STATES)
      if (![...causes.values()].some((cause) => cause.state === state)) jobs.set({ state, reason: '' }, 0);
    for (const { state, reason, count, since } of causes.values()) {
      jobs.set({ state, reason }, count);
      if (since !== undefined) oldest.set({ state, reason }, age(since));
    }
    for (const [phase, since] of phases) inPhase.set({ phase }, age(since));
    let series = 0;
    for (const { clusterQueue, jobs: count, resources } of idleQuota(all)) {
      if ((series += 1 + Object.keys(resources).length) > MAX_IDLE_SERIES) break;
      idleJobs.set({ cluster_queue: clusterQueue }, count);
      for (const [resource, amount] of Object.entries(resources))
        idle.set({ cluster_queue: clusterQueue, resource }, Number(amount));
    }
  };
}
