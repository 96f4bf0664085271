import type { Gap } from '@/model/api/stream';
import { UserError, firstLine } from '@/model/errors';
import { FRAMEWORKS, frameworkById } from '@/model/frameworks/frameworks';
import type { GateDescription } from '@/model/gate-catalog';
import { LEASE_NAME } from '@/model/names';
import { EVENT_FIELD_SELECTOR } from '@/model/objects/event';
import type { Slim } from '@/model/objects/types';
import {
  CLAIMS,
  EVENTS,
  JOBS,
  LEASES,
  NODES,
  PODS,
  PRIORITY_CLASSES,
  apiGroup,
  kindId,
  type ResourceType,
} from '@/model/resources';
import type { KubeClient } from '../kube/client';
import { discoverKind, discoverKinds, discoverKueue } from '../kube/discovery';
import { hasStatus } from '../kube/kube-error';
import type { ReflectorOptions } from '../kube/reflector';
import { Store } from '../store/store';
import { unreadKind, unservedOwner } from './gaps';
import { KindWatch, type WatchHost } from './kind-watch';
import { OwnerKinds } from './owner-kinds';
import type { Cluster, Source, SourceStatus } from './source';

export interface LiveOptions {
  namespaces?: readonly string[];
  leaseNamespace?: string;
  graceMs?: number;
  gates?: readonly GateDescription[];
  /** Judge as of this time, and not the cluster's. */
  now?: number;
  watchSeconds?: number;
  rediscoverMs?: number;
  /** Per kind, to read only part of it. */
  narrow?: Record<string, ReflectorOptions>;
  onRaw?: (raw: unknown, type: ResourceType) => void;
}

/** No verdict is served until each of these is listed, or known to be out of reach. */
const ESSENTIAL = ['Job', 'Pod', 'Workload', 'LocalQueue', 'ClusterQueue'];
const REPORTED = [...ESSENTIAL, 'Event', 'Node', 'PersistentVolumeClaim', 'PriorityClass', 'Topology'];
/** A missing queue has no grace period, so an outdated list must not be taken to show that one is missing. */
const MISSED_AT_ONCE = new Set(['LocalQueue', 'ClusterQueue']);
const REDISCOVER_MS = 10_000;
const FIRST_CONTACT_MS = 10_000;
const REWIND_TOLERANCE_MS = 500;
/** Every cluster has these, whatever answers in its place. */
const BUILT_IN = [JOBS, PODS, NODES, EVENTS, LEASES, CLAIMS, PRIORITY_CLASSES].map(kindId);

/** Keeps one watch per kind, for whichever kinds the cluster has and its objects refer to. */
export class LiveSource implements Source, Cluster, WatchHost {
  readonly store: Store;
  readonly name: string;
  readonly cluster: Cluster = this;
  readonly ready: Promise<void>;
  answeredAt = 0;
  watchLagMs: number | undefined;

  private readonly watches = new Map<string, KindWatch[]>();
  private readonly ownerKinds = new OwnerKinds((kind) => this.watches.has(kind));
  private readonly listeners = new Set<() => void>();
  private markReady = () => {};
  private kubernetesVersion: string | undefined;
  private discovered = false;
  private discoveryProblem: string | undefined;
  private discoveries = Promise.resolve();
  private pendingDiscoveries = 0;
  private timer: NodeJS.Timeout | undefined;
  private stalest: KindWatch | undefined;
  private stopped = false;

  constructor(
    readonly client: KubeClient,
    private readonly options: LiveOptions = {},
  ) {
    this.name = client.credentials.contextName;
    // While we cannot see the cluster, nothing may turn overdue.
    this.store = new Store(
      () => options.now ?? this.stalest?.failure?.since ?? client.now(),
      options.graceMs,
      options.gates,
    );
    this.ready = new Promise((resolve) => (this.markReady = resolve));
  }

  /** Throws `UserError` if the cluster cannot be reached or refuses us. Any later failure is retried. */
  async start(): Promise<this> {
    await this.client.get('/api', { idleMs: FIRST_CONTACT_MS }).catch((error: unknown) => {
      if (error instanceof UserError) throw error;
      const cluster = `The cluster of context "${this.name}"`;
      if (hasStatus(error, 401, 403))
        throw new UserError(`${cluster} refused its credentials: ${error.message}`);
      if (hasStatus(error, 0, 404)) throw new UserError(`${cluster} cannot be reached. ${error.message}`);
    });
    this.watch(JOBS);
    this.watch(PODS, { skipManagedFields: true });
    this.watch(NODES, { skipManagedFields: true });
    this.watch(EVENTS, { selectors: { fieldSelector: EVENT_FIELD_SELECTOR }, skipManagedFields: true });
    this.watch(CLAIMS, { skipManagedFields: true });
    this.watch(PRIORITY_CLASSES);
    const { leaseNamespace } = this.options;
    if (leaseNamespace)
      this.watch(LEASES, { selectors: { fieldSelector: `metadata.name=${LEASE_NAME}` } }, [leaseNamespace]);
    this.rediscover();
    this.timer = setInterval(() => this.rediscover(), this.options.rediscoverMs ?? REDISCOVER_MS).unref();
    return this;
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
    for (const watch of this.allWatches()) watch.stop();
    this.store.close();
  }

  now(): number {
    return this.client.now();
  }

  types(): ResourceType[] {
    return [...this.watches.values()].flatMap(([watch]) => watch?.type ?? []);
  }

  async typeOf(ref: { apiVersion: string; kind: string }): Promise<ResourceType | undefined> {
    return this.watches.get(kindId(ref))?.[0]?.type ?? (await discoverKind(this.client, ref));
  }

  status(): SourceStatus {
    const stale = this.stalest?.failure;
    const blocking = this.allWatches().find(
      ({ kind, failure }) => failure?.cause === 'failing' && ESSENTIAL.includes(kind),
    );
    return {
      state: !this.store.isOpen ? 'loading' : stale ? 'stale' : 'live',
      staleSince: this.store.isOpen ? stale?.since : undefined,
      problem: this.store.isOpen ? stale?.message : (blocking?.failure?.message ?? this.discoveryProblem),
      kubernetesVersion: this.kubernetesVersion,
      kueue: this.watches.get('Workload')?.[0]?.type.apiVersion.split('/')[1],
      gaps: this.gaps(),
      watchLagMs: this.watchLagMs,
    };
  }

  onStatus(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  onObject(object: Slim, raw: unknown, type: ResourceType): void {
    this.options.onRaw?.(raw, type);
    if (this.ownerKinds.learnFrom(object)) this.rediscover(true);
  }

  onRefusal(): void {
    this.rediscover();
  }

  /** Kinds come back together, so that rows are not judged for long on some new objects and some old. */
  onRecovery(kind: string): void {
    if (MISSED_AT_ONCE.has(kind)) this.store.setCoverage(this.store.coverage);
    for (const watch of this.allWatches()) if (watch.listed) watch.retryNow();
  }

  onCoverage(): void {
    const listed = new Map(
      this.allWatches()
        .filter((watch) => watch.listed)
        .map((watch) => [`${watch.kind} ${watch.namespace ?? ''}`, watch]),
    );
    this.store.setCoverage({
      sees: (kind, namespace) => {
        const watch = listed.get(`${kind} `) ?? listed.get(`${kind} ${namespace}`);
        return watch !== undefined && !(watch.failure && MISSED_AT_ONCE.has(kind));
      },
      withoutKueue: !this.watches.has('Workload'),
    });
    this.onHealth();
  }

  onHealth(): void {
    const judgedAt = this.store.now();
    this.stalest = this.allWatches()
      .filter(({ listed, failure }) => listed && failure?.cause === 'failing')
      .sort((a, b) => (a.failure?.since ?? 0) - (b.failure?.since ?? 0))[0];
    // A silent connection is noticed late, and what turned overdue since it died is taken back.
    if (this.store.now() < judgedAt - REWIND_TOLERANCE_MS) this.store.setCoverage(this.store.coverage);
    const settled = ({ listed, failure, kind }: KindWatch) =>
      listed || (failure !== undefined && (failure.cause !== 'failing' || !ESSENTIAL.includes(kind)));
    if (
      !this.store.isOpen &&
      !this.stopped &&
      this.discovered &&
      this.pendingDiscoveries === 0 &&
      this.allWatches().every(settled)
    ) {
      this.store.open();
      this.markReady();
    }
    for (const listener of this.listeners) listener();
  }

  private allWatches(): KindWatch[] {
    return [...this.watches.values()].flat();
  }

  private gaps(): Gap[] {
    const owners = this.ownerKinds
      .wanted()
      .flatMap(([kind, { ownsWorkloads }]) => (ownsWorkloads ? kind : []));
    const frameworks = [...this.watches.keys()].filter((kind) => frameworkById(kind));
    return [...new Set([...REPORTED, ...frameworks, ...owners])].flatMap((kind) => {
      const watches = this.watches.get(kind);
      if (watches) return unreadKind(kind, watches) ?? [];
      return owners.includes(kind) && this.pendingDiscoveries === 0 ? unservedOwner(kind) : [];
    });
  }

  private watch(type: ResourceType, options?: ReflectorOptions, namespaces = this.options.namespaces): void {
    const kind = kindId(type);
    const known = this.watches.get(kind);
    if (this.stopped) return;
    for (const watch of known ?? []) if (watch.type.apiVersion !== type.apiVersion) watch.switchTo(type);
    if (known) return;
    const { watchSeconds, narrow } = this.options;
    const scopes = (type.namespaced && namespaces) || [undefined];
    this.watches.set(
      kind,
      scopes.map(
        (namespace) => new KindWatch(this, type, namespace, { watchSeconds, ...options, ...narrow?.[kind] }),
      ),
    );
    if (kind === 'Workload') this.onCoverage();
  }

  private rediscover(evenIfPending = false): void {
    if (this.pendingDiscoveries > (evenIfPending ? 1 : 0)) return;
    this.pendingDiscoveries++;
    this.discoveries = this.discoveries
      .then(() => this.discover())
      .catch((error: unknown) => {
        this.discoveryProblem = firstLine(error);
        if (!this.discovered) setTimeout(() => this.stopped || this.rediscover(), 2000).unref();
      })
      .finally(() => {
        this.pendingDiscoveries--;
        this.onHealth();
      });
  }

  private async discover(): Promise<void> {
    if (this.stopped) return;
    const [kueue, version] = await Promise.all([
      discoverKueue(this.client),
      this.client.get<{ gitVersion?: string }>('/version').catch(() => undefined),
      // A proxy without its backend answers 404 to everything, which is no word on Kueue.
      this.client.get('/api'),
    ]);
    this.answeredAt = Date.now();
    this.kubernetesVersion = version?.gitVersion ?? this.kubernetesVersion;
    for (const [kind, watches] of this.watches) {
      if (
        BUILT_IN.includes(kind) ||
        !watches.every(({ failure }) => failure?.cause === 'absent') ||
        kueue.some((type) => type.kind === kind)
      )
        continue;
      for (const watch of watches) watch.stop();
      this.watches.delete(kind);
      this.onCoverage();
    }
    for (const type of kueue) this.watch(type);
    const unwatched = [
      ...FRAMEWORKS,
      ...this.ownerKinds.wanted().map(([, { ref }]) => ({ group: apiGroup(ref.apiVersion), kind: ref.kind })),
    ].filter(({ group, kind }) => !this.watches.has(`${kind}.${group}`));
    for (const type of await discoverKinds(this.client, unwatched)) if (type.namespaced) this.watch(type);
    this.discovered = true;
    this.discoveryProblem = undefined;
  }
}
