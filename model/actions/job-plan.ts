import type { JobActionName } from '../api/actions';
import type { Subject } from '../join/subject';
import { outcomeOf } from '../verdict/outcome';
import { planDelete } from './delete';
import { planHold, planResume } from './hold';
import { planDeactivate, planReactivate } from './override';
import { refuse, unchanged, type Plan, type PlanContext } from './plan';
import { planRecreate } from './recreate';
import { planRelease } from './release-gate';
import { planMove, planPriority } from './requeue';

/** An action whose queue, class or owner is not chosen yet is planned only to learn whether it is on offer. */
export interface JobAction {
  action: JobActionName;
  gate?: string;
  queue?: string;
  priorityClass?: string;
  managedBy?: string;
  pods?: readonly string[] | undefined;
}

export function planFor(spec: JobAction, subject: Subject, context: PlanContext): Plan {
  if (spec.action === 'delete') return planDelete(subject);
  if (outcomeOf(subject)) return (spec.action === 'release-gate' ? unchanged : refuse)('It has finished.');
  switch (spec.action) {
    case 'hold':
      return planHold(subject, context);
    case 'resume':
      return planResume(subject, context);
    case 'deactivate':
      return planDeactivate(subject, context);
    case 'reactivate':
      return planReactivate(subject, context);
    case 'release-gate':
      return planRelease(subject, spec.gate ?? '', spec.pods);
    case 'move-queue':
      return planMove(subject, spec.queue, context);
    case 'set-priority':
      return planPriority(subject, spec.priorityClass, context);
    case 'recreate':
      return planRecreate(subject, spec.managedBy);
  }
}
