import type { ComponentProps } from 'react';
import { Button } from '../ui/button';
import { useActionFlow } from './action-flow';
import { type FlowRequest, labelOf, namespacesOf } from './flow-request';
import { useAllowed } from './use-allowed';

/** Opens the action's dialog. It is not there for a user who lacks the action's right. */
export function ActionButton({
  request,
  children,
  ...props
}: { request: FlowRequest } & ComponentProps<typeof Button>) {
  const flow = useActionFlow();
  if (!useAllowed()(request.action, namespacesOf(request))) return null;
  return (
    <Button {...props} onClick={() => flow.start(request)}>
      {children ?? labelOf(request)}
    </Button>
  );
}
