import pLimit from 'p-limit';
import { Backoff } from '../kube/backoff';

const CONCURRENCY = 8;
const MAX_RETRY_MS = 60_000;

/** Runs `work` for each key: never twice at once, again if it was added meanwhile, and with backoff after a failure. */
export class WorkQueue {
  private readonly limit = pLimit(CONCURRENCY);
  private readonly states = new Map<string, 'queued' | 'running' | 'again'>();
  private readonly retries = new Map<string, Backoff>();
  private readonly timers = new Map<string, NodeJS.Timeout>();

  /** `work` may return a delay after which to run again. */
  constructor(
    private readonly work: (key: string) => Promise<number | undefined>,
    private readonly onError: (key: string, error: unknown) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.timers.forEach((timer) => clearTimeout(timer)));
  }

  add(key: string): void {
    const state = this.states.get(key);
    if (state === 'running') this.states.set(key, 'again');
    // A key that is failing waits out its backoff, however many events come.
    if (state || this.signal.aborted || (this.retries.has(key) && this.timers.has(key))) return;
    this.states.set(key, 'queued');
    void this.limit(() => this.run(key));
  }

  private async run(key: string): Promise<void> {
    if (this.signal.aborted) return;
    this.states.set(key, 'running');
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    let delay: number | undefined;
    try {
      delay = await this.work(key);
      this.retries.delete(key);
    } catch (error) {
      if (this.signal.aborted) return;
      const backoff = this.retries.get(key) ?? new Backoff(250, MAX_RETRY_MS);
      this.retries.set(key, backoff);
      delay = backoff.next();
      this.onError(key, error);
    }
    const again = this.states.get(key) === 'again';
    this.states.delete(key);
    if (delay !== undefined && !this.signal.aborted) {
      this.timers.set(
        key,
        setTimeout(() => this.timers.delete(key) && this.add(key), Math.min(delay, MAX_RETRY_MS)),
      );
    }
    if (again) this.add(key);
  }
}
