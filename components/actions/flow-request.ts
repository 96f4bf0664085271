import type { ActionName, Target } from '@/model/api/actions';
import type { Filter } from '@/model/api/query';

/** What an action needs besides its targets. The flow asks for whatever is missing. */
export interface ActionOptions {
  gate?: string;
  queue?: string;
  priorityClass?: string;
  managedBy?: string;
  drain?: boolean;
}

export type Scope = { targets: Target[] } | { filter: Filter };

export type FlowRequest = ActionOptions &
  Scope & {
    action: ActionName;
    /** Called once anything was applied. */
    onApplied?: () => void;
  };
