import {
  ACTION_INFO,
  type ActionName,
  type ActionSpec,
  QUEUE_ACTIONS,
  type Target,
} from '@/model/api/actions';
import type { Filter } from '@/model/api/query';
import { plural } from '../ui/format';

/** What an action needs besides its targets. The flow asks for whatever is missing. */
export interface ActionOptions {
  gate?: string;
  queue?: string;
  priorityClass?: string;
  managedBy?: string;
  drain?: boolean;
}

/** `except` lists UIDs. */
export type Scope = { targets: Target[] } | { filter: Filter; except?: string[] };

export type FlowRequest = ActionOptions &
  Scope & {
    action: ActionName;
    /** Called once anything was applied. */
    onApplied?: () => void;
  };

/** `null` while an option is missing. */
export function specOf(
  action: ActionName,
  { gate, queue, priorityClass, managedBy, drain }: ActionOptions,
): ActionSpec | null {
  switch (action) {
    case 'release-gate':
      return gate ? { action, gate } : null;
    case 'move-queue':
      return queue ? { action, queue } : null;
    case 'set-priority':
      return priorityClass ? { action, priorityClass } : null;
    case 'recreate':
      return managedBy ? { action, managedBy } : null;
    case 'stop-queue':
      return { action, drain: drain ?? false };
    default:
      return { action };
  }
}

const isQueueAction = (action: ActionName) => QUEUE_ACTIONS.some((name) => name === action);

export const targetName = ({ namespace, name }: Target) => (namespace ? `${namespace}/${name}` : name);

export const countOf = (action: ActionName, count: number) =>
  plural(count, isQueueAction(action) ? 'queue' : 'job');

/** The one target's name, or how many there are. */
export function subjectOf(action: ActionName, targets: readonly Target[]): string {
  const [only] = targets;
  return only && targets.length === 1 ? targetName(only) : countOf(action, targets.length);
}

/** A verb and its object: "Release gate on 3 jobs". */
export function commandOf(action: ActionName, subject: string): string {
  const { label } = ACTION_INFO[action];
  if (action === 'move-queue') return `Move ${subject}`;
  return action === 'release-gate' || action === 'set-priority'
    ? `${label} on ${subject}`
    : `${label} ${subject}`;
}

/** For a button that acts on one thing: "Hold job", "Release gate". */
export function buttonLabel(action: ActionName): string {
  const { label } = ACTION_INFO[action];
  return label.includes(' ') ? label : `${label} job`;
}
