import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { SealedCookies } from './sealed-cookies';

export interface Session<T> {
  id: string;
  /** However often it is refreshed. */
  ends: number;
  data: T;
}

const COOKIE = 'gatehouse-session';
const MAX_REMEMBERED = 10_000;

/** Sessions live in the browser's cookies. A replica remembers only those that were signed out through it. */
export class Sessions<T> {
  private readonly signedOut = new LRUCache<string, true>({ max: MAX_REMEMBERED });

  constructor(
    readonly cookies: SealedCookies,
    private readonly lifetimeMs: number,
  ) {}

  async read(request: IncomingMessage): Promise<Session<T> | undefined> {
    const session = await this.cookies.read<Session<T>>(request, COOKIE);
    return session && !this.signedOut.has(session.id) ? session : undefined;
  }

  begin(response: ServerResponse, data: T): Promise<void> {
    return this.save(response, { id: randomUUID(), ends: Date.now() + this.lifetimeMs, data });
  }

  save(response: ServerResponse, session: Session<T>): Promise<void> {
    return this.cookies.write(response, COOKIE, session, session.ends);
  }

  /** Returns what the session held. */
  async end(response: ServerResponse): Promise<T | undefined> {
    const session = await this.read(response.req);
    if (session) this.signedOut.set(session.id, true);
    this.cookies.clear(response, COOKIE);
    return session?.data;
  }
}
