import type { Member } from '@/model/objects/types';
import { standing } from '@/model/objects/workload';
import { isExternal } from '@/model/verdict/facts';
import type { Judged } from '@/model/verdict/judge';
import { phaseOf, type PhaseChange } from '@/model/views/timeline';

const MAX_PHASE_CHANGES = 40;
const MAX_RELEASES = 10_000;
const FLAP_WINDOW_MS = 10 * 60_000;
const FLAP_SWITCHES = 3;

export interface GateRelease {
  gate: string;
  namespace: string;
  at: number;
}

const gatesOn = (object: Member | undefined) =>
  !object || object.type === 'Workload'
    ? []
    : [...object.admissionGates, ...(object.type === 'Pod' ? object.gates : [])];

/** What only a watch can see, because it leaves no timestamp in any object. Bounded, and lost on restart. */
export class Observations {
  since: number | undefined;
  private readonly phases = new Map<string, PhaseChange[]>();
  private readonly releases = new Map<string, GateRelease>();
  private readonly writerSwitches = new Map<string, { writer: string; times: number[] }>();

  begin(now: number): void {
    this.since = now;
  }

  phasesOf(key: string): readonly PhaseChange[] {
    return this.phases.get(key) ?? [];
  }

  gateReleases(): GateRelease[] {
    return [...this.releases.values()];
  }

  isFlapping(uid: string, now: number): boolean {
    const times = this.writerSwitches.get(uid)?.times ?? [];
    return times.filter((time) => time > now - FLAP_WINDOW_MS).length >= FLAP_SWITCHES;
  }

  objectChanged(before: Member | undefined, after: Member, now: number): void {
    const remaining = gatesOn(after);
    for (const gate of gatesOn(before)) {
      if (remaining.includes(gate)) continue;
      const key = `${after.namespace} ${gate}`;
      this.releases.delete(key);
      this.releases.set(key, { gate, namespace: after.namespace, at: now });
      const [oldest] = this.releases.keys();
      if (oldest && this.releases.size > MAX_RELEASES) this.releases.delete(oldest);
    }
    if (before?.type !== 'Job' || after.type !== 'Job' || !isExternal(after)) return;
    const wrote = after.statusWrites.find(
      ({ manager, at }) => !before.statusWrites.some((old) => old.manager === manager && old.at === at),
    );
    const seen = this.writerSwitches.get(after.uid) ?? { writer: before.statusWrites[0]?.manager, times: [] };
    if (wrote && seen.writer !== undefined && wrote.manager !== seen.writer) {
      this.writerSwitches.set(after.uid, {
        writer: wrote.manager,
        times: [...seen.times, now].slice(-FLAP_SWITCHES),
      });
    }
  }

  rowChanged(key: string, before: Judged | undefined, after: Judged | undefined, now: number): void {
    if (!after) {
      this.phases.delete(key);
      for (const job of before?.subject.jobs ?? []) this.writerSwitches.delete(job.uid);
      return;
    }
    const phase = phaseOf(after);
    const earlier = before && phaseOf(before);
    const evictionOf = (judged?: Judged) => standing(judged?.subject.workloads[0], 'Evicted');
    const evicted = before && !evictionOf(before) ? evictionOf(after)?.reason : undefined;
    if (before && phase === earlier && !evicted) return;
    const known =
      this.phases.get(key) ?? (before ? [{ phase: earlier, at: Math.min(before.since, now) }] : []);
    this.phases.set(key, [...known, { phase, at: now, evicted }].slice(-MAX_PHASE_CHANGES));
  }
}
