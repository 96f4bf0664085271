import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { urlToHttpOptions } from 'node:url';
import { createGunzip } from 'node:zlib';
import { firstLine } from '@/model/errors';
import { FIELD_MANAGER } from '@/model/names';
import { ClusterClock } from './cluster-clock';
import type { Credentials } from './credentials';
import { KubeError, hasStatus, refusal } from './kube-error';

/** Whom a request acts as, in place of the client's own credentials. */
export type Identity = { token: string } | { impersonate: { user: string; groups: readonly string[] } };

export type PatchType = 'merge' | 'json' | 'strategic' | 'apply';

const PATCH_CONTENT_TYPES: Record<PatchType, string> = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
};

export interface CallOptions {
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
  /** Fail after this long without a byte; 0 for never. */
  idleMs?: number;
}

export const metadataOnly = (shape: 'object' | 'list') =>
  `application/json;as=PartialObjectMetadata${shape === 'list' ? 'List' : ''};g=meta.k8s.io;v=v1`;

/** Just past the API server's own limit of a minute per request. */
const DEFAULT_IDLE_MS = 65_000;
const MAX_THROTTLED_TRIES = 4;

export const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|\[?::1\]?)$/.test(host);

/** Node writes header values as Latin-1, and the API server reads them as UTF-8. */
const headerText = (text: string) => Buffer.from(text).toString('latin1');

type Authentication = Omit<RequestOptions, 'headers'> & { headers?: OutgoingHttpHeaders };

interface Shared {
  agent: http.Agent;
  clock: ClusterClock;
}

/** JSON over HTTP to one API server, on connections that are kept open. Knows no kinds. */
export class KubeClient {
  private readonly transport: typeof http | typeof https;
  private readonly shared: Shared;

  /** The API server takes the field manager of each write from `userAgent`. */
  constructor(
    readonly credentials: Credentials,
    private readonly userAgent = FIELD_MANAGER,
    private readonly identity?: Identity,
    shared?: Shared,
  ) {
    this.transport = credentials.server.protocol === 'http:' ? http : https;
    this.shared = shared ?? {
      agent: new this.transport.Agent({ keepAlive: true }),
      clock: new ClusterClock(),
    };
  }

  as(identity: Identity): KubeClient {
    return new KubeClient(this.credentials, this.userAgent, identity, this.shared);
  }

  /** The API server's time. */
  now(): number {
    return this.shared.clock.now();
  }

  get<T = unknown>(path: string, options?: CallOptions): Promise<T> {
    return this.request('GET', path, options);
  }

  create<T = unknown>(path: string, body: unknown, options?: CallOptions): Promise<T> {
    return this.request('POST', path, { ...options, body });
  }

  patch<T = unknown>(path: string, type: PatchType, body: unknown, options?: CallOptions): Promise<T> {
    return this.request('PATCH', path, { ...options, body, contentType: PATCH_CONTENT_TYPES[type] });
  }

  async request<T = unknown>(method: string, path: string, options: CallOptions = {}): Promise<T> {
    const body = await this.bytes(await this.open(method, path, options));
    try {
      return JSON.parse(body.toString()) as T;
    } catch {
      throw new KubeError(0, `${this.credentials.server.origin} did not answer in JSON`);
    }
  }

  /** The body of a successful response. Retries only what the API server is known not to have acted on. */
  async open(method: string, path: string, options: CallOptions = {}): Promise<Readable> {
    for (let attempt = 1; ; attempt++) {
      try {
        const response = await this.send(method, path, options);
        const gzipped = response.headers['content-encoding'] === 'gzip';
        const body = gzipped ? pipeline(response, createGunzip(), () => {}) : response;
        const status = response.statusCode ?? 0;
        if (status < 300) return body;
        throw refusal(status, (await this.bytes(body)).toString(), response.headers['retry-after']);
      } catch (error) {
        if (hasStatus(error, 429) && attempt < MAX_THROTTLED_TRIES) {
          await sleep(Math.min(error.retryAfterMs ?? 1000, 10_000), undefined, { signal: options.signal });
        } else if (hasStatus(error, 401) && attempt === 1 && !this.usesOwnToken) {
          this.credentials.forget();
        } else {
          throw error;
        }
      }
    }
  }

  async bytes(body: Readable): Promise<Buffer> {
    const chunks: Buffer[] = [];
    try {
      for await (const chunk of body) chunks.push(chunk as Buffer);
    } catch (error) {
      throw this.unreachable(error);
    }
    return Buffer.concat(chunks);
  }

  close(): void {
    this.shared.agent.destroy();
  }

  private get usesOwnToken(): boolean {
    return this.identity !== undefined && 'token' in this.identity;
  }

  private unreachable(error: unknown): KubeError {
    const cause = firstLine(error) || (error as NodeJS.ErrnoException).code;
    return new KubeError(0, `No answer from ${this.credentials.server.origin}: ${cause}`);
  }

  private async authentication(): Promise<Authentication> {
    const own = (await this.credentials.requestOptions()) as Authentication;
    if (!this.identity) return own;
    if ('token' in this.identity) {
      // Our client certificate would win over the user's token, so only the trust settings go along.
      const { ca, servername, rejectUnauthorized, agent } = own;
      const trust = Object.entries({ ca, servername, rejectUnauthorized }).filter(
        ([, value]) => value !== undefined,
      );
      const proxy = agent && !own.cert ? { agent } : {};
      if (agent && own.cert)
        throw new KubeError(0, 'A token cannot be used through proxy-url with a client certificate');
      return {
        ...Object.fromEntries(trust),
        ...proxy,
        headers: { Authorization: `Bearer ${this.identity.token}` },
      };
    }
    const { user, groups } = this.identity.impersonate;
    const asGroups = groups.length > 0 && { 'Impersonate-Group': groups.map(headerText) };
    return { ...own, headers: { ...own.headers, 'Impersonate-User': headerText(user), ...asGroups } };
  }

  private async send(method: string, path: string, options: CallOptions): Promise<IncomingMessage> {
    const { server } = this.credentials;
    const { hostname, port } = urlToHttpOptions(server);
    const authentication = await this.authentication();
    const given = Object.entries(options.query ?? {}).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
    const body = options.body === undefined ? undefined : Buffer.from(JSON.stringify(options.body));
    const sentAt = Date.now();
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const request = this.transport.request(
        {
          agent: this.shared.agent,
          ...authentication,
          hostname,
          port,
          method,
          path: `${server.pathname.replace(/\/$/, '')}${path}${query && `?${query}`}`,
          signal: options.signal,
          timeout: options.idleMs ?? DEFAULT_IDLE_MS,
          headers: {
            ...authentication.headers,
            Accept: options.accept ?? 'application/json',
            'User-Agent': this.userAgent,
            // On loopback, compressing costs more time than it saves.
            ...(!isLoopback(server.hostname) && { 'Accept-Encoding': 'gzip' }),
            ...(body && {
              'Content-Type': options.contentType ?? 'application/json',
              'Content-Length': body.length,
            }),
          },
        },
        (response) => {
          this.shared.clock.observe(response.headers.date, sentAt);
          resolve((answer = response));
        },
      );
      request.on('timeout', () => (answer ?? request).destroy(new Error('the connection went silent')));
      request.on('error', (error) => reject(this.unreachable(error)));
      request.end(body);
    });
  }
}
