import type { Gap } from '@/model/api/stream';
import { hasOwnershipFields, ownershipFields } from '@/model/objects/job';
import { slim } from '@/model/objects/slim';
import type { Slim } from '@/model/objects/types';
import { isKnownKind, kindId, resourcePath, type ResourceType } from '@/model/resources';
import pLimit from 'p-limit';
import { metadataOnly, type KubeClient } from '../kube/client';
import type { KubeObject } from '../kube/list';
import { Reflector, type ReflectorHealth, type ReflectorOptions } from '../kube/reflector';
import type { Store } from '../store/store';

export interface WatchHost {
  client: KubeClient;
  store: Store;
  onObject(object: Slim, raw: unknown, type: ResourceType): void;
  onHealth(): void;
  onCoverage(): void;
}

/** An API server that is starting refuses and denies for a moment, and rows must outlast that. */
const BELIEVE_REFUSAL_MS = 5000;

/** One kind in one namespace, or in all, flowing into the store. */
export class KindWatch {
  readonly kind: string;
  /** The store holds all of its objects, as of `failure.since` if there is a failure. */
  listed = false;
  failure:
    | { cause: Exclude<Gap['cause'], 'not-captured'>; message: string; status: number; since: number }
    | undefined;

  private reflector: Reflector;
  private refusedSince: number | undefined;
  private readonly fetchLimit = pLimit(4);

  constructor(
    private readonly host: WatchHost,
    public type: ResourceType,
    readonly namespace: string | undefined,
    private readonly options: ReflectorOptions,
  ) {
    this.kind = kindId(type);
    this.reflector = this.reflect();
  }

  /** Follows the kind to another API version, keeping its objects meanwhile. */
  switchTo(type: ResourceType): void {
    this.reflector.stop();
    this.type = type;
    this.reflector = this.reflect();
  }

  stop(): void {
    this.reflector.stop();
    this.fetchLimit.clearQueue();
  }

  private reflect(): Reflector {
    const { client, store } = this.host;
    const accepts = !isKnownKind(this.kind) && {
      listAccept: hasOwnershipFields(this.type) ? undefined : metadataOnly('list'),
      watchAccept: metadataOnly('object'),
    };
    return new Reflector(
      client,
      resourcePath(this.type, this.namespace),
      {
        upsert: (raw, from) => (accepts ? this.upsertOwner(raw, from) : this.upsert(raw)),
        remove: (raw) => {
          const object = slim(raw, this.type);
          if (object) store.remove(object);
        },
        listed: (uids) => {
          store.retain(this.kind, this.namespace, uids);
          this.setListed(true);
        },
        health: (health) => this.noteHealth(health),
      },
      { ...this.options, ...accepts },
    ).start();
  }

  private upsert(raw: unknown): void {
    const object = slim(raw, this.type);
    if (!object) return;
    this.host.store.upsert(object);
    this.host.onObject(object, raw, this.type);
  }

  /** Owners are watched as metadata. `managedBy` cannot change, so it is read once per object. */
  private upsertOwner(raw: KubeObject, from: 'list' | 'watch'): void {
    const known = this.host.store.graph.get(raw.metadata.uid);
    const carried = known?.type === 'Owner' && from === 'watch' ? { spec: known } : raw;
    this.upsert({ metadata: raw.metadata, spec: ownershipFields(carried) });
    // A CronJob's policy can change, but rarely enough to read it again each time.
    const unread = !known || (known.type === 'Owner' && known.concurrencyPolicy !== undefined);
    if (from === 'watch' && unread && hasOwnershipFields(this.type))
      void this.fetchLimit(() => this.readOwnership(raw));
  }

  private async readOwnership({ metadata: { namespace, name, uid } }: KubeObject): Promise<void> {
    const { client, store } = this.host;
    // If this fails the owner shows without `managedBy` until the next list.
    const whole = await client
      .get<KubeObject>(resourcePath(this.type, namespace, name))
      .catch(() => undefined);
    const current = store.graph.get(uid);
    if (whole?.metadata.uid === uid && current?.type === 'Owner')
      store.upsert({ ...current, ...ownershipFields(whole) });
  }

  private setListed(listed: boolean): void {
    if (this.listed === listed) return;
    this.listed = listed;
    this.host.onCoverage();
  }

  private noteHealth(health: ReflectorHealth): void {
    if (health.state === 'live') {
      if (!this.failure) return;
      this.failure = this.refusedSince = undefined;
    } else {
      const now = this.host.client.now();
      this.refusedSince = health.state === 'failing' ? undefined : (this.refusedSince ?? now);
      const believed =
        this.refusedSince !== undefined && (!this.listed || now - this.refusedSince >= BELIEVE_REFUSAL_MS);
      const since = this.failure?.since ?? now - health.silentMs;
      this.failure = {
        cause: believed ? health.state : 'failing',
        message: health.message,
        status: health.status,
        since,
      };
      if (believed && this.listed) {
        this.host.store.retain(this.kind, this.namespace, new Set());
        this.setListed(false);
      }
    }
    this.host.onHealth();
  }
}
