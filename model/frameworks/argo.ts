import { at, isRecord, record, records, text, time, type Json } from '../objects/fields';
import type { Obstacle } from '../objects/types';
import type { Framework } from './framework';

/** What a step without a Pod waits for. */
function obstacleOf(steps: readonly Json[], templates: readonly Json[]): Obstacle | undefined {
  for (const step of steps) {
    const name = text(step.displayName) ?? text(step.name) ?? '';
    const message = text(step.message);
    const startedAt = time(step.startedAt);
    if (step.type === 'Suspend' && step.phase === 'Running') {
      const template = templates.find((candidate) => candidate.name === step.templateName);
      return at(template, 'suspend', 'duration') === undefined
        ? { type: 'paused', message: `Its step ${name} waits for "argo resume"`, at: startedAt }
        : { type: 'waiting', message: `Its step ${name} pauses for a set time`, at: startedAt };
    }
    if (!message || (step.phase !== 'Pending' && step.phase !== 'Running')) continue;
    if (/is forbidden|denied the request/.test(message)) return { type: 'refused', message, at: startedAt };
    if (/^(Waiting for .* lock|Backoff for)/.test(message))
      return { type: 'waiting', message: `Step ${name}: ${message}`, at: startedAt };
  }
  return undefined;
}

export const ARGO_WORKFLOW: Framework = {
  group: 'argoproj.io',
  kind: 'Workflow',
  plural: 'workflows',
  row: 'always',
  suspend: { path: ['spec', 'suspend'], stopsPods: false },
  managedBy: undefined,
  through: [],
  roleLabels: undefined,
  readSpec: () => ({ templates: [], gang: false, minPods: 1 }),
  readStatus(status, spec) {
    const phase = text(status.phase) ?? '';
    const message = text(status.message) ?? '';
    if (['Succeeded', 'Failed', 'Error'].includes(phase)) {
      const ended = time(status.finishedAt);
      return {
        outcome: { succeeded: phase === 'Succeeded', at: ended, reason: '', message },
        progress: 'no-pods',
      };
    }
    // It is postponed by a lock or a limit on parallelism.
    if (phase === 'Pending' && message)
      return { progress: 'no-pods', obstacle: { type: 'waiting', message } };
    const steps = Object.values(record(status.nodes)).filter(isRecord);
    const templates = [
      spec.templates,
      at(status, 'storedWorkflowTemplateSpec', 'templates'),
      Object.values(record(status.storedTemplates)),
    ].flatMap(records);
    const changed = steps.reduce(
      (last, step) => Math.max(last, time(step.finishedAt) ?? time(step.startedAt) ?? 0),
      0,
    );
    return {
      progress: phase === 'Running' ? 'running' : 'no-pods',
      obstacle: obstacleOf(steps, templates),
      remark: message || undefined,
      changedAt: changed || undefined,
    };
  },
};
