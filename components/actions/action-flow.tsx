'use client';

import { createContext, type ReactNode, Suspense, use, useEffect, useMemo, useState } from 'react';
import { lazyPart } from '../ui/lazy-part';
import type { FlowRequest } from './flow-request';
import { tellOfInterruption } from './interrupted-run';

const ActionDialog = lazyPart(() => import('./action-dialog'));

interface ActionFlow {
  /** Opens the dialog that previews, confirms and applies the action, and follows it until the cluster shows it. */
  start: (request: FlowRequest) => void;
}

const FlowContext = createContext<ActionFlow | null>(null);

export function ActionFlowProvider({ children }: { children: ReactNode }) {
  const [request, setRequest] = useState<FlowRequest | null>(null);
  const flow = useMemo(() => ({ start: setRequest }), []);
  useEffect(() => {
    // After this render, when the toaster listens.
    const timer = setTimeout(() => tellOfInterruption((spec, targets) => setRequest({ ...spec, targets })));
    return () => clearTimeout(timer);
  }, []);
  return (
    <FlowContext value={flow}>
      {children}
      <Suspense>{request && <ActionDialog request={request} onClose={() => setRequest(null)} />}</Suspense>
    </FlowContext>
  );
}

export function useActionFlow(): ActionFlow {
  const flow = use(FlowContext);
  if (!flow) throw new Error('ActionFlowProvider is missing.');
  return flow;
}
