import { slimWorkload } from '@/model/objects/workload';

const DEACTIVATED_BY = 'gatehouse.dev/deactivated-by';

function merge(target, patch) {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete target[key];
    else if (typeof value === 'object' && !Array.isArray(value)) merge((target[key] ??= {}), value);
    else target[key] = value;
  }
}

/**
 * A stand-in, in memory, for the API server and Kueue around one Workload: versions, field ownership and Kueue's
 * handling of deactivation. `deactivatedBy` is the truth that the state machine has to infer.
 */
export class SimulatedWorkload {
  now = Date.parse('2027-01-01T00:00:00Z');
  label = 'clear';
  versions = [];

  constructor(heldAtCreation = false) {
    this.create(heldAtCreation);
  }

  create(held) {
    Object.assign(this, {
      deactivatedBy: held ? 'label' : undefined,
      backoffUntil: 0,
      reactivationsByPerson: 0,
    });
    this.activeOwner = { manager: 'kueue', time: this.time };
    const ownerReferences = [
      { apiVersion: 'batch/v1', kind: 'Job', name: 'job', uid: 'job', controller: true },
    ];
    const annotations = held ? { [DEACTIVATED_BY]: 'active-label-at-creation' } : {};
    this.store({
      metadata: {
        uid: `uid-${this.versions.length}`,
        name: 'workload',
        generation: 1,
        ownerReferences,
        annotations,
      },
      spec: { active: !held },
      status: { conditions: [] },
    });
  }

  get time() {
    return new Date(this.now).toISOString();
  }

  view(age = 0) {
    return slimWorkload(
      this.versions.at(-1 - Math.min(age, this.versions.length - 1)),
      'kueue.x-k8s.io/v1beta2',
    );
  }

  store(raw) {
    const spec = { 'f:active': {}, ...(this.activeOwner.manager === 'kueue' && { 'f:podSets': {} }) };
    Object.assign(raw.metadata, {
      resourceVersion: String(this.versions.length + 1),
      managedFields: [{ ...this.activeOwner, fieldsV1: { 'f:spec': spec } }],
    });
    this.versions.push(raw);
  }

  /** `edit` returns false to refuse. A manager takes `spec.active` only by changing it. */
  write(manager, edit) {
    const before = this.versions.at(-1);
    const raw = structuredClone(before);
    if (edit(raw) === false) return false;
    if (raw.spec.active !== before.spec.active) {
      raw.metadata.generation++;
      this.activeOwner = { manager, time: this.time };
      this.deactivatedBy = raw.spec.active
        ? undefined
        : { gatehouse: 'label', kueue: 'kueue', kubectl: 'person' }[manager];
    }
    if (JSON.stringify(raw) !== JSON.stringify(before)) this.store(raw);
    return true;
  }

  apply({ patchType, body }) {
    return this.write('gatehouse', (raw) => {
      if (patchType === 'merge') {
        const { uid, resourceVersion = raw.metadata.resourceVersion } = body.metadata;
        return (
          uid === raw.metadata.uid && resourceVersion === raw.metadata.resourceVersion && merge(raw, body)
        );
      }
      for (const { op, path, value } of body) {
        const keys = path.split('/').slice(1);
        const last = keys.pop();
        const parent = keys.reduce((inner, key) => inner?.[key], raw);
        if (op === 'test' && parent?.[last] !== value) return false;
        if (op === 'add') parent.push(value);
        if (op === 'replace') parent[last] = value;
        if (op === 'remove') parent.splice(Number(last), 1);
      }
      return new Set(raw.status.conditions.map(({ type }) => type)).size === raw.status.conditions.length;
    });
  }

  evict(raw, reason) {
    if (raw.status.conditions.some(({ type }) => type === 'Evicted')) return;
    raw.status.conditions.push({
      type: 'Evicted',
      status: 'True',
      reason,
      lastTransitionTime: this.time,
      observedGeneration: raw.metadata.generation,
    });
    const [base, underlyingCause] = reason.split('DueTo');
    ((raw.status.schedulingStats ??= {}).evictions ??= []).push({ reason: base, underlyingCause });
  }

  reconcileKueue() {
    this.write('kueue', (raw) => {
      if (raw.spec.active) {
        if (this.now >= this.backoffUntil)
          raw.status.conditions = raw.status.conditions.filter(({ type }) => type !== 'Evicted');
      } else {
        this.evict(raw, 'Deactivated');
        delete raw.status.requeueState;
      }
    });
  }

  kueueBacksOff() {
    this.write('kueue', (raw) => {
      if (!raw.spec.active) return;
      this.backoffUntil = this.now + 60_000;
      this.evict(raw, 'PodsReadyTimeout');
      raw.status.requeueState = {
        count: (raw.status.requeueState?.count ?? 0) + 1,
        requeueAt: new Date(this.backoffUntil).toISOString(),
      };
    });
  }

  /** Only an admitted Workload can run out of retries, so any earlier eviction is over. */
  kueueGivesUp() {
    if (!this.view().active) return;
    this.backoffUntil = 0;
    this.reconcileKueue();
    this.write('kueue', (raw) => void (raw.spec.active = false));
    this.write('kueue', (raw) => this.evict(raw, 'DeactivatedDueToRequeuingLimitExceeded'));
    this.reconcileKueue();
  }

  personSets(active) {
    if (active && !this.view().active)
      Object.assign(this, { reactivationsByPerson: this.reactivationsByPerson + 1, backoffUntil: 0 });
    this.write('kubectl', (raw) => void (raw.spec.active = active));
  }

  personRemovesAnnotation() {
    if (this.deactivatedBy === 'label') this.deactivatedBy = 'person';
    this.write('kubectl', (raw) => delete raw.metadata.annotations[DEACTIVATED_BY]);
  }
}
