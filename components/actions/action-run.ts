/**
 * Applies a previewed action, and follows it until the cluster shows it. It outlives its dialog.
 * Only the previewed UIDs are ever sent. Cancelling lets the batch in flight finish, so no result is lost.
 */
import type { ActionOutcome, ActionResult, Target } from '@/model/api/actions';
import { firstLine } from '@/model/errors';
import { batchesOf, pinned } from './batches';

const APPLY_BATCH = 50;
const CHECK_BATCH = 2;
export const EFFECT_TIMEOUT_MS = 45_000;

/** `applied` means that the API server took it; `done`, that the watch shows it; `unseen`, that it has not. */
export type Standing = ActionOutcome | 'queued' | 'cancelled' | 'done' | 'unseen';

export interface Entry {
  /** As previewed. */
  target: Target;
  standing: Standing;
  result: ActionResult;
}

export interface RunState {
  phase: 'applying' | 'watching' | 'ended';
  entries: readonly Entry[];
}

export interface RunPorts {
  send: (targets: Target[]) => Promise<ActionResult[]>;
  showsEffect: (target: Target) => Promise<boolean>;
  /** Settles when it is worth looking again. */
  nextChange: () => Promise<void>;
  now: () => number;
}

export const canRetry = ({ standing }: Entry) =>
  ['failed', 'conflict', 'forbidden', 'cancelled'].includes(standing);

export const entryOf = (result: ActionResult): Entry => ({
  target: pinned(result),
  standing: result.outcome,
  result,
});

export class ActionRun {
  state: RunState;
  readonly #ports: RunPorts;
  readonly #listeners = new Set<() => void>();
  #cancelled = false;
  #round = 0;

  constructor(previews: readonly ActionResult[], ports: RunPorts) {
    this.#ports = ports;
    this.state = { phase: 'applying', entries: previews.map(entryOf) };
  }

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  cancel = () => void (this.#cancelled = true);

  start = () => this.#run(({ standing }) => standing === 'previewed');

  retry = () => this.#run(canRetry);

  async #run(isDue: (entry: Entry) => boolean) {
    const round = ++this.#round;
    this.#cancelled = false;
    this.#update('applying', (entry) => isDue(entry) && { standing: 'queued' });
    for (const batch of batchesOf(this.#targets('queued'), APPLY_BATCH)) {
      if (this.#cancelled) break;
      const results = await this.#apply(batch);
      this.#update('applying', ({ target }) => {
        const result = results[batch.indexOf(target)];
        return result && { standing: result.outcome, result };
      });
    }
    this.#update('watching', ({ standing }) => standing === 'queued' && { standing: 'cancelled' });
    await this.#watch(() => round === this.#round);
  }

  async #apply(batch: Target[]): Promise<ActionResult[]> {
    try {
      return await this.#ports.send(batch);
    } catch (error) {
      const message = `${firstLine(error)} It may or may not have been applied; retrying is safe.`;
      return batch.map((target) => ({ ...target, outcome: 'failed', message, changes: [] }));
    }
  }

  async #watch(isCurrent: () => boolean) {
    const { showsEffect, nextChange, now } = this.#ports;
    const deadline = now() + EFFECT_TIMEOUT_MS;
    for (;;) {
      const isLastLook = now() >= deadline;
      const shown = new Set<Target>();
      for (const batch of batchesOf(this.#targets('applied'), CHECK_BATCH)) {
        // A look that fails has seen nothing, and the next may do better.
        const looks = await Promise.all(batch.map((target) => showsEffect(target).catch(() => false)));
        if (!isCurrent()) return;
        batch.forEach((target, index) => looks[index] && shown.add(target));
      }
      this.#update('watching', ({ target }) => shown.has(target) && { standing: 'done' });
      if (isLastLook || this.#targets('applied').length === 0) break;
      await nextChange();
      if (!isCurrent()) return;
    }
    this.#update('ended', ({ standing }) => standing === 'applied' && { standing: 'unseen' });
  }

  #targets(standing: Standing) {
    return this.state.entries.filter((entry) => entry.standing === standing).map(({ target }) => target);
  }

  #update(phase: RunState['phase'], change: (entry: Entry) => Partial<Entry> | false | undefined) {
    const entries = this.state.entries.map((entry) => {
      const changed = change(entry);
      return changed ? { ...entry, ...changed } : entry;
    });
    this.state = { phase, entries };
    for (const listener of this.#listeners) listener();
  }
}
