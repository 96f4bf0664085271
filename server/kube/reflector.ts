import { setTimeout as sleep } from 'node:timers/promises';
import { firstLine } from '@/model/errors';
import { Backoff } from './backoff';
import type { KubeClient } from './client';
import { KubeError, hasStatus } from './kube-error';
import { listEach, type KubeObject } from './list';
import { readLines } from './watch-lines';

export type ReflectorHealth =
  | { state: 'live' }
  | { state: 'failing' | 'forbidden' | 'absent'; message: string; status: number; silentMs: number };

/** States may be skipped or repeated. Items of a list may lack `kind`. */
export interface ReflectorSink<T> {
  upsert(object: T, from: 'list' | 'watch'): void;
  remove(object: T): void;
  /** A list is complete: whatever is not among these UIDs is gone. */
  listed(uids: ReadonlySet<string>): void;
  health?(health: ReflectorHealth): void;
}

export type Selectors = { fieldSelector?: string; labelSelector?: string };

export interface ReflectorOptions {
  selectors?: Selectors;
  /** List from the API server's cache: much faster for a narrow selector, and perhaps a moment old. */
  fromCache?: boolean;
  listAccept?: string;
  watchAccept?: string;
  /** The server is asked to end each watch after about this long, so a longer silence is a dead connection. */
  watchSeconds?: number;
}

interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: T & { code?: number; message?: string };
}

const WATCH_SECONDS = 55;
/** A watch that lasted this long was healthy, so the next failure starts from the shortest delay. */
const STEADY_MS = 5000;

/** Keeps a sink equal to one collection: lists, watches, and lists again when the watch cannot resume. */
export class Reflector<T extends KubeObject = KubeObject> {
  private readonly stopping = new AbortController();
  private readonly backoff = new Backoff();
  private version: string | undefined;
  private lastHeard = Date.now();

  constructor(
    private readonly client: KubeClient,
    private readonly path: string,
    private readonly sink: ReflectorSink<T>,
    private readonly options: ReflectorOptions = {},
  ) {}

  start(): this {
    void this.run();
    return this;
  }

  stop(): void {
    this.stopping.abort();
  }

  private get idleMs(): number {
    return (this.options.watchSeconds ?? WATCH_SECONDS) * 1250;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      let watchedFrom = Infinity;
      let failure: unknown;
      try {
        this.version ??= await this.list();
        await this.watch(() => (watchedFrom = Date.now()));
      } catch (error) {
        if (signal.aborted) return;
        failure = error;
        this.report(error);
      }
      if (Date.now() - watchedFrom > STEADY_MS) {
        this.backoff.reset();
        if (!failure) continue;
      }
      const asked = failure instanceof KubeError ? (failure.retryAfterMs ?? 0) : 0;
      await sleep(Math.max(this.backoff.next(), asked), undefined, { signal }).catch(() => {});
    }
  }

  private report(error: unknown): void {
    const status = error instanceof KubeError ? error.status : 0;
    if (hasStatus(error, 403, 404, 410)) this.version = undefined;
    const state = status === 403 ? 'forbidden' : status === 404 ? 'absent' : 'failing';
    const quietMs = Date.now() - this.lastHeard;
    const silentMs = quietMs >= this.idleMs ? quietMs : 0;
    this.sink.health?.({ state, status, message: firstLine(error), silentMs });
  }

  private async list(): Promise<string> {
    const { signal } = this.stopping;
    const { selectors, fromCache, listAccept } = this.options;
    const uids = new Set<string>();
    const version = await listEach<T>(
      this.client,
      this.path,
      { query: { ...selectors, resourceVersion: fromCache ? '0' : undefined }, accept: listAccept, signal },
      (item) => {
        signal.throwIfAborted();
        uids.add(item.metadata.uid);
        this.sink.upsert(item, 'list');
      },
    );
    signal.throwIfAborted();
    this.sink.listed(uids);
    return version;
  }

  private async watch(onOpen: () => void): Promise<void> {
    const { selectors, watchAccept, watchSeconds = WATCH_SECONDS } = this.options;
    const body = await this.client.open('GET', this.path, {
      query: {
        watch: true,
        allowWatchBookmarks: true,
        resourceVersion: this.version,
        timeoutSeconds: Math.ceil(watchSeconds * (0.8 + Math.random() / 5)),
        ...selectors,
      },
      accept: watchAccept,
      signal: this.stopping.signal,
      idleMs: this.idleMs,
    });
    onOpen();
    this.lastHeard = Date.now();
    this.sink.health?.({ state: 'live' });
    await readLines(body, (line) => this.apply(line));
  }

  private apply(line: string): void {
    this.lastHeard = Date.now();
    // Whatever goes wrong with an event, it must not be skipped: only a new list is sure to make up for it.
    this.version = undefined;
    const { type, object } = JSON.parse(line) as WatchEvent<T>;
    if (type === 'ERROR') throw new KubeError(object.code ?? 500, object.message ?? 'The watch failed');
    if (type === 'DELETED') this.sink.remove(object);
    else if (type !== 'BOOKMARK') this.sink.upsert(object, 'watch');
    this.version = object.metadata.resourceVersion;
  }
}
