import type { JobDetail } from '@/model/api/detail';
import type { GatesView } from '@/model/api/gates';
import type { Overview } from '@/model/api/overview';
import type { OwnersView } from '@/model/api/owners';
import type { QueuesView } from '@/model/api/queues';
import type { Status } from '@/model/api/stream';
import type { GateDescription } from '@/model/gate-catalog';
import { isPodGroup } from '@/model/join/subject';
import { LEASE_NAME } from '@/model/names';
import { refOf, type RowRef } from '@/model/row';
import type { Judged } from '@/model/verdict/judge';
import { detailOf } from '@/model/views/detail';
import { gateLines } from '@/model/views/gates';
import { idleQuota } from '@/model/views/idle-quota';
import { kueueStall } from '@/model/views/kueue-stall';
import { ownersView } from '@/model/views/owners';
import { queuesView } from '@/model/views/queues';
import { VisibleSettings } from '@/model/views/visible-settings';
import { isoOrNull } from '@/model/wording';
import type { Source } from '../source/source';
import type { Viewer } from '../store/viewer';
import { FIRST_SAMPLE_INTERVAL_MS, StateHistory } from './history';
import { nodeContext } from './nodes';

export interface Found extends Judged {
  key: string;
}

export type JobRef = Omit<RowRef, 'uid'> & { uid?: string | undefined };

/** A pod group has no UID of its own, and answers to that of its Workload or of any of its Pods. */
const hasUid = ({ subject }: Judged, uid: string) =>
  subject.uid === uid || (isPodGroup(subject) && subject.pods.some((pod) => pod.uid === uid));

/** Every view but the table, as one user may see it. */
export class Reports {
  private readonly history = new StateHistory();

  constructor(
    private readonly source: Source,
    readonly gateConfig: readonly GateDescription[],
    private readonly leaseNamespace: string,
  ) {}

  startHistory(): void {
    const sample = () => this.history.tick(this.source.now(), this.source.store.all());
    sample();
    setInterval(sample, FIRST_SAMPLE_INTERVAL_MS).unref();
  }

  settings(viewer: Viewer): VisibleSettings {
    const { settings, coverage } = this.source.store;
    return new VisibleSettings(settings, coverage.sees, viewer.may);
  }

  /** Whether the active label is being enforced, anywhere or in one namespace. */
  controller(namespace?: string): Status['controller'] {
    const { store } = this.source;
    if (!this.source.cluster || !store.coverage.sees('Lease', this.leaseNamespace)) return 'unknown';
    const lease = store.settings.get('Lease', LEASE_NAME, this.leaseNamespace);
    const covers = !namespace || !lease?.namespaces || lease.namespaces.includes(namespace);
    return lease?.holder && lease.expires > store.now() && covers ? 'active' : 'none';
  }

  find(ref: JobRef, viewer: Viewer): Found[] {
    const { store } = this.source;
    return store.named(ref).flatMap((entry) => {
      const judged = store.seenBy(entry, viewer);
      return judged && (ref.uid === undefined || hasUid(judged, ref.uid))
        ? { ...judged, key: entry.key }
        : [];
    });
  }

  detail(job: Found, viewer: Viewer): JobDetail {
    const { store } = this.source;
    return detailOf(job, {
      settings: this.settings(viewer),
      nodes: nodeContext(store, viewer),
      gates: this.gateConfig,
      controller: this.controller(job.row.namespace),
      observed: this.seesAllOf(job.row.namespace, viewer) ? store.observations.phasesOf(job.key) : [],
      rowOf: (uid) => {
        const other = store.seenBy(store.get(store.graph.homeOf(uid) ?? ''), viewer);
        return other && refOf(other.row);
      },
    });
  }

  overview(viewer: Viewer): Overview {
    const { store } = this.source;
    const visible = store.visibleTo(viewer);
    return {
      history: this.history.samples((namespace) => this.seesAllOf(namespace, viewer)),
      kueueStalled: kueueStall(visible, store.now(), store.graceMs),
      idle: idleQuota(visible),
    };
  }

  gates(viewer: Viewer): GatesView {
    const { store, cluster } = this.source;
    const releases = store.observations
      .gateReleases()
      .filter(({ namespace }) => this.seesAllOf(namespace, viewer));
    return {
      gates: gateLines(store.visibleTo(viewer), this.gateConfig, releases),
      observedSince: cluster ? isoOrNull(store.observations.since) : null,
    };
  }

  owners(viewer: Viewer): OwnersView {
    const { store } = this.source;
    return ownersView(store.visibleTo(viewer), {
      kubernetesVersion: this.source.status().kubernetesVersion,
      isFlapping: (uid) => store.observations.isFlapping(uid, store.now()),
    });
  }

  queues(viewer: Viewer): QueuesView {
    return queuesView(
      this.source.store.visibleTo(viewer),
      this.settings(viewer),
      this.source.status().kueue !== undefined,
    );
  }

  /** What we observed over time came from all three kinds, and cannot be told apart by kind afterwards. */
  private seesAllOf(namespace: string, { may }: Viewer): boolean {
    return (
      may('Job', namespace) &&
      may('Pod', namespace) &&
      (this.source.store.coverage.withoutKueue || may('Workload', namespace))
    );
  }
}
