/** Carries out one target's plan. When a guard fails, it reads that object again and plans anew. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { LimitFunction } from 'p-limit';
import { addressOf } from '@/model/actions/change';
import type { Changes, Plan } from '@/model/actions/plan';
import type { ActionOutcome, ActionResult, Change, ChangeResult } from '@/model/api/actions';
import type { Slim, Workload } from '@/model/objects/types';
import { holdsQuota } from '@/model/objects/workload';
import type { Writer, Written } from './writer';

export type Verdict = Pick<ActionResult, 'outcome' | 'message' | 'changes' | 'irreversible' | 'evicts'>;

/** `updates` holds, by UID, what has been learnt since the cache was read. */
export type Planner = (updates: ReadonlyMap<string, Slim | undefined>) => Plan;

export interface Run {
  writer: Writer;
  dryRun: boolean;
  /** Bounds the requests in flight, over all targets. */
  limit: LimitFunction;
  /** Once aborted, no new target or independent change is begun. */
  signal: AbortSignal | undefined;
}

const MAX_ROUNDS = 8;
const SLICE_POLLS = 50;
const SLICE_POLL_MS = 200;
const SLICE_LINGERS = 'Kueue has yet to end its running slice, so the next one is still active. Try again.';
/** A failed JSON Patch test is a 422, like any invalid object. */
const MAYBE_OUTDATED = [404, 409, 422];
const FAILURES_WORST_FIRST: readonly ActionOutcome[] = ['failed', 'forbidden', 'refused', 'conflict'];

export const GONE = 'It was deleted or replaced since you saw it, so it was left untouched.';

export const without = (outcome: ActionOutcome, message: string): Verdict => ({
  outcome,
  message,
  changes: [],
});

export function summarise(plan: Changes, changes: ChangeResult[], dryRun: boolean): Verdict {
  const made = changes.filter(({ outcome }) => outcome === 'applied' || outcome === 'previewed').length;
  const failure = FAILURES_WORST_FIRST.map((worst) => changes.find(({ outcome }) => outcome === worst)).find(
    Boolean,
  );
  const { irreversible, evicts } = plan;
  if (failure) {
    const partly =
      made > 0 ? ` ${made} of ${changes.length} changes ${dryRun ? 'would be' : 'were'} made.` : '';
    return { outcome: failure.outcome, message: `${failure.message}${partly}`, changes, irreversible };
  }
  if (made === 0)
    return { outcome: 'unchanged', message: 'Someone else had already made this change.', changes };
  return { outcome: dryRun ? 'previewed' : 'applied', message: plan.message, changes, irreversible, evicts };
}

export class Execution {
  private readonly results: ChangeResult[] = [];
  /** Refusals that may only mean that our copy was old, by object. */
  private doubts = new Map<string, ChangeResult>();
  private readonly settled = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly planner: Planner,
    private readonly updates = new Map<string, Slim | undefined>(),
  ) {}

  async carryOut(): Promise<Verdict> {
    let first: Changes | undefined;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const plan = this.planner(this.updates);
      const doubts = this.doubts;
      this.doubts = new Map();
      if (plan.outcome !== 'changes') {
        if (!first || this.results.length === 0) return without(plan.outcome, plan.message);
        if (plan.outcome !== 'unchanged')
          for (const doubt of doubts.values())
            this.results.push({ ...doubt, outcome: 'conflict', message: plan.message });
        break;
      }
      const refusal = first || this.run.dryRun ? undefined : await this.rehearse(plan);
      if (refusal) return refusal;
      first ??= plan;
      const complete = await (plan.independent ? this.inParallel(plan, doubts) : this.inOrder(plan, doubts));
      if (this.doubts.size === 0 && !(complete && plan.hasSequel && !this.run.dryRun)) break;
    }
    for (const doubt of this.doubts.values())
      this.results.push({ ...doubt, outcome: 'conflict', message: 'It kept changing. Try again.' });
    return this.explain(first as Changes, this.results);
  }

  private explain(plan: Changes, results: ChangeResult[]): Verdict {
    const lacksWorkloadRights = results.some(
      ({ kind, outcome }) => kind === 'Workload' && outcome === 'forbidden',
    );
    const verdict = summarise(plan, results, this.run.dryRun);
    const touched = results.some(({ outcome }) => outcome === 'applied');
    return plan.withoutWorkloadRights && lacksWorkloadRights && !touched
      ? without('refused', plan.withoutWorkloadRights)
      : verdict;
  }

  /** Several dependent writes begin only if the user may make them all. */
  private async rehearse(plan: Changes): Promise<Verdict | undefined> {
    if (plan.independent || plan.changes.length < 2) return undefined;
    for (const change of plan.changes) {
      const { result } = await this.run.limit(() => this.run.writer.write(change, true));
      if (result.outcome === 'forbidden') return this.explain(plan, [result]);
    }
    return undefined;
  }

  private async inOrder(
    { changes, stopsFirst }: Changes,
    doubts: Map<string, ChangeResult>,
  ): Promise<boolean> {
    // A dry run leaves the earlier changes still to be made, so the next round plans them again.
    if (this.run.dryRun) this.results.length = 0;
    for (const planned of changes) {
      const waits = stopsFirst && planned.kind === 'Workload' && planned.uid !== stopsFirst.uid;
      const change = waits ? { ...planned, after: stopsFirst.name } : planned;
      if (waits && !this.run.dryRun && !(await this.givesUpQuota(stopsFirst))) {
        this.results.push(await this.run.writer.describe(change, 'conflict', SLICE_LINGERS));
        return false;
      }
      if (!(await this.run.limit(() => this.attempt(change, doubts)))) return false;
    }
    return true;
  }

  private async givesUpQuota(slice: Workload): Promise<boolean> {
    for (let polls = 0; polls < SLICE_POLLS; polls++) {
      const current = await this.run.writer.read(addressOf(slice));
      this.updates.set(slice.uid, current);
      if (current?.type !== 'Workload' || !holdsQuota(current)) return true;
      await sleep(SLICE_POLL_MS);
    }
    return false;
  }

  private async inParallel({ changes }: Changes, doubts: Map<string, ChangeResult>): Promise<boolean> {
    const { limit, signal, writer } = this.run;
    const open = changes.filter(({ uid }) => !this.settled.has(uid));
    await limit.map(open, async (change) => {
      if (signal?.aborted) this.results.push(await writer.describe(change, 'failed', 'Cancelled.'));
      else await this.attempt(change, doubts);
      if (!this.doubts.has(change.uid)) this.settled.add(change.uid);
    });
    return true;
  }

  private async attempt(change: Change, doubts: Map<string, ChangeResult>): Promise<boolean> {
    const earlier = doubts.get(change.uid);
    // Planned the same from a fresh copy: the refusal was meant.
    if (
      earlier &&
      earlier.outcome === 'refused' &&
      JSON.stringify(earlier.body) === JSON.stringify(change.body)
    ) {
      this.results.push(earlier);
      return false;
    }
    const written = await this.run.writer.write(change, this.run.dryRun);
    if (written.status !== undefined && MAYBE_OUTDATED.includes(written.status)) {
      await this.reread(change, written);
      return false;
    }
    this.results.push(written.result);
    if (written.result.outcome === 'applied') this.updates.set(change.uid, written.read());
    return written.status === undefined;
  }

  private async reread(change: Change, { result }: Written): Promise<void> {
    try {
      const current = await this.run.writer.read(change);
      this.updates.set(change.uid, current);
      if (current) this.doubts.set(change.uid, result);
      else if (change.verb === 'delete' && !(await this.run.writer.readWhole(change)))
        this.results.push({ ...result, outcome: 'unchanged', message: 'It is already gone.' });
      else this.results.push({ ...result, outcome: 'conflict', message: GONE });
    } catch {
      this.results.push(result);
    }
  }
}
