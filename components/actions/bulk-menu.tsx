import type { ReactElement } from 'react';
import { ACTION_INFO, JOB_ACTIONS } from '@/model/api/actions';
import { Menu, MenuItem } from '../ui/menu';
import { useActionFlow } from './action-flow';
import type { FlowRequest, Scope } from './flow-request';

/** Every job action. The preview tells to which of the jobs it applies. */
export function BulkMenu({
  trigger,
  scope,
}: {
  trigger: ReactElement;
  scope: Scope & Pick<FlowRequest, 'onApplied'>;
}) {
  const flow = useActionFlow();
  return (
    <Menu trigger={trigger}>
      {JOB_ACTIONS.map((action) => (
        <MenuItem
          key={action}
          hint={ACTION_INFO[action].meaning}
          onClick={() => flow.start({ action, ...scope })}
        >
          {ACTION_INFO[action].label}
        </MenuItem>
      ))}
    </Menu>
  );
}
