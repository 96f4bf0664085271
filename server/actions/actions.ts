import pLimit from 'p-limit';
import { addressOf } from '@/model/actions/change';
import { planFor, type JobAction } from '@/model/actions/job-plan';
import type { PlanContext } from '@/model/actions/plan';
import { planResumeQueue, planStopQueue } from '@/model/actions/stop-queue';
import type { ActionRequest, ActionResult, Target } from '@/model/api/actions';
import { firstLine } from '@/model/errors';
import { GATE_PERMISSION, gateInfo } from '@/model/gate-catalog';
import { loneSubject, rootJob, withUpdates, type Subject } from '@/model/join/subject';
import { slimJob } from '@/model/objects/job';
import { slimPod } from '@/model/objects/pod';
import type { Slim } from '@/model/objects/types';
import { isUnfinished } from '@/model/objects/workload';
import { JOBS, PODS } from '@/model/resources';
import { count } from '@/model/wording';
import { describePermission, isAllowed, type Permission } from '../kube/access-review';
import type { KubeClient } from '../kube/client';
import { hasStatus } from '../kube/kube-error';
import type { Cluster } from '../source/source';
import type { Store } from '../store/store';
import type { Viewer } from '../store/viewer';
import type { Reports } from '../views/reports';
import type { Audit } from './audit';
import { Execution, GONE, without, type Run, type Verdict } from './execution';
import { recreate, resumeRecreation } from './recreation';
import { Writer } from './writer';

export interface Actor {
  /** For the audit record. */
  name: string;
  /** Acts as this user. */
  client: KubeClient;
  viewer: Viewer;
}

interface Batch extends Run {
  actor: Actor;
  /** One question per namespace. */
  mayRelease: Map<string, Promise<boolean>>;
}

const CONCURRENCY = 16;
/** Up to this many Events are written before the answer; more follow it. */
const EVENTS_AWAITED = 20;

/** The one executor: every action runs as the user, on exactly the objects that they named. */
export class Actions {
  constructor(
    private readonly cluster: Cluster,
    private readonly store: Store,
    private readonly reports: Reports,
    private readonly audit: Audit,
  ) {}

  planContext(namespace: string, viewer: Viewer): PlanContext {
    return {
      now: this.cluster.client.now(),
      controller: this.reports.controller(namespace),
      settings: this.reports.settings(viewer),
      exists: (uid) => this.store.graph.get(uid) !== undefined,
    };
  }

  /** `undefined` for a gate that anyone who may patch the object may release. */
  gatePermission(gate: string, namespace: string): Permission | undefined {
    return gateInfo(gate, 'scheduling', this.reports.gateConfig).protected
      ? { ...GATE_PERMISSION, namespace, name: gate }
      : undefined;
  }

  async run(request: ActionRequest, actor: Actor, signal?: AbortSignal): Promise<ActionResult[]> {
    const writer = new Writer(this.cluster, actor.client);
    const batch: Batch = {
      writer,
      dryRun: request.dryRun ?? false,
      limit: pLimit(CONCURRENCY),
      signal,
      actor,
      mayRelease: new Map(),
    };
    const events: (() => void)[] = [];
    const results = await pLimit(CONCURRENCY).map(request.targets, async (target) => {
      const subjects = this.reports.find(target, actor.viewer).map(({ subject }) => subject);
      const verdict = await this.runOne(request, target, subjects, batch).catch((error: unknown) =>
        without(hasStatus(error, 401, 403) ? 'forbidden' : 'failed', firstLine(error)),
      );
      const result: ActionResult = { ...target, uid: target.uid ?? subjects[0]?.uid, ...verdict };
      if (request.action === 'release-gate')
        result.pods = verdict.changes.filter(({ kind }) => kind === 'Pod').map(({ uid }) => uid);
      const recordEvent = this.audit.note(request, result, actor.name, subjects[0]?.apiVersion);
      if (recordEvent) events.push(recordEvent);
      return result;
    });
    for (const recordEvent of events) recordEvent();
    if (events.length > 0 && events.length <= EVENTS_AWAITED) await this.audit.flush();
    return results;
  }

  private async runOne(
    request: ActionRequest,
    target: Target,
    subjects: Subject[],
    batch: Batch,
  ): Promise<Verdict> {
    if (batch.signal?.aborted) return without('failed', 'Cancelled.');
    if (request.action === 'stop-queue' || request.action === 'resume-queue') {
      return this.onQueue(
        request.action === 'stop-queue' ? { drain: request.drain ?? false } : undefined,
        target,
        batch,
      );
    }
    if (subjects.length > 1)
      return without(
        'conflict',
        `${count(subjects.length, 'job')} have this kind and name. Name one by its uid.`,
      );
    const spec = { ...request, pods: target.pods } as JobAction;
    if (spec.pods && spec.action !== 'release-gate')
      return without('refused', 'Only release-gate can be limited to some Pods.');
    const subject = subjects[0] ?? (await this.lonePod(spec, target, batch));
    if (!subject) return this.onMissing(spec, target, batch);
    return spec.action === 'release-gate'
      ? this.release(spec, subject, batch)
      : this.onJob(spec, subject, batch);
  }

  /** A Pod that is part of a job, or that stopped being a row when its last gate went. */
  private async lonePod(
    { action }: JobAction,
    target: Target,
    { writer, actor }: Batch,
  ): Promise<Subject | undefined> {
    const { namespace } = target;
    const inScope = this.store.coverage.sees('Pod', namespace) && actor.viewer.may('Pod', namespace);
    if (action !== 'release-gate' || target.kind !== 'Pod' || !namespace || !inScope) return undefined;
    const whole = await writer.readWhole({ ...target, apiVersion: PODS.apiVersion });
    const pod = whole && slimPod(whole);
    return pod && (target.uid ?? pod.uid) === pod.uid ? loneSubject(pod) : undefined;
  }

  private async onMissing({ action }: JobAction, target: Target, batch: Batch): Promise<Verdict> {
    const { viewer } = batch.actor;
    const { namespace, kind, name, uid } = target;
    // The same answer whether or not it exists.
    if (!viewer.may(kind === 'Job' ? 'Job' : kind.startsWith('Pod') ? 'Pod' : 'Workload', namespace)) {
      return without('forbidden', `You may not list the ${kind}s of ${namespace}.`);
    }
    if (!uid)
      return without(
        'refused',
        `There is no ${kind} ${name} among the jobs of namespace ${namespace || '""'}.`,
      );
    const inScope = namespace && this.store.coverage.sees('Job', namespace);
    const resumed =
      action === 'recreate' &&
      kind === 'Job' &&
      inScope &&
      (await resumeRecreation({ namespace, name, uid }, batch));
    if (resumed) return resumed;
    const replaced =
      this.reports.find({ namespace, kind, name }, viewer).length > 0 ||
      (kind === 'Job' && inScope && (await batch.writer.readWhole({ ...JOBS, namespace, name })));
    return action === 'delete' && !replaced
      ? without('unchanged', 'It is already gone.')
      : without('conflict', GONE);
  }

  /** Gates are only ever removed and each patch tests its own, so the cache is safe to plan from. */
  private async release(spec: JobAction, subject: Subject, batch: Batch): Promise<Verdict> {
    const { namespace } = subject;
    const permission = this.gatePermission(spec.gate ?? '', namespace);
    if (permission) {
      const allowed = batch.mayRelease.get(namespace) ?? isAllowed(batch.actor.client, permission);
      batch.mayRelease.set(namespace, allowed);
      if (!(await allowed))
        return without(
          'forbidden',
          `${spec.gate} is protected: you need to ${describePermission(permission)}, with that name.`,
        );
    }
    const context = this.planContext(namespace, batch.actor.viewer);
    const verdict = await new Execution(batch, (updates) =>
      planFor(spec, withUpdates(subject, updates), context),
    ).carryOut();
    const present = new Set(subject.pods.map(({ uid }) => uid));
    const gone = spec.pods?.filter((uid) => !present.has(uid)).length ?? 0;
    if (gone === 0 || !['applied', 'previewed', 'unchanged'].includes(verdict.outcome)) return verdict;
    const rest =
      verdict.changes.length > 0
        ? ` The other ${verdict.changes.length} ${batch.dryRun ? 'would be' : 'were'} released.`
        : '';
    return {
      ...verdict,
      outcome: 'conflict',
      message: `${count(gone, 'Pod')} that you chose no longer exist${gone > 1 ? '' : 's'}.${rest}`,
    };
  }

  private async onJob(spec: JobAction, cached: Subject, batch: Batch): Promise<Verdict> {
    const { writer, actor } = batch;
    const updates = new Map<string, Slim | undefined>();
    const job = rootJob(cached);
    const whole = job && (await writer.readWhole(addressOf(job)));
    if (job) updates.set(job.uid, whole && slimJob(whole).uid === job.uid ? slimJob(whole) : undefined);
    const others = [...(cached.root && !job ? [cached.root] : []), ...cached.workloads.filter(isUnfinished)];
    await Promise.all(
      others.map(async (object) => updates.set(object.uid, await writer.read(addressOf(object)))),
    );
    if (updates.has(cached.uid) && !updates.get(cached.uid)) {
      if (spec.action === 'delete' && job && !whole) return without('unchanged', 'It is already gone.');
      return (
        (spec.action === 'recreate' && job && (await resumeRecreation(job, batch))) ||
        without('conflict', GONE)
      );
    }
    const context = this.planContext(cached.namespace, actor.viewer);
    const planner = (known: ReadonlyMap<string, Slim | undefined>) =>
      planFor(spec, withUpdates(cached, known), context);
    const plan = planner(updates);
    if (spec.action === 'recreate' && plan.outcome === 'changes' && whole && spec.managedBy) {
      return recreate(slimJob(whole), whole, spec.managedBy, plan, batch);
    }
    return new Execution(batch, planner, updates).carryOut();
  }

  private async onQueue(
    stop: { drain: boolean } | undefined,
    { kind, name, namespace, uid }: Target,
    batch: Batch,
  ): Promise<Verdict> {
    if (kind !== 'ClusterQueue' && kind !== 'LocalQueue')
      return without('refused', 'The kind must be ClusterQueue or LocalQueue.');
    const { viewer } = batch.actor;
    const scope = kind === 'LocalQueue' ? namespace : '';
    if (!viewer.may(kind, scope)) return without('forbidden', `You may not list ${kind}s.`);
    const cached = this.reports.settings(viewer).get(kind, name, scope);
    if (!cached && !uid) return without('refused', `There is no ${kind} ${name}.`);
    const queue =
      cached && (uid ?? cached.uid) === cached.uid ? await batch.writer.read(addressOf(cached)) : undefined;
    if (queue?.type !== 'ClusterQueue' && queue?.type !== 'LocalQueue') return without('conflict', GONE);
    return new Execution(batch, () =>
      stop ? planStopQueue(queue, stop.drain, this.store.visibleTo(viewer)) : planResumeQueue(queue),
    ).carryOut();
  }
}
