import { useQuery } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { ACTION_INFO, type ActionResult, type ActionSpec, type Target } from '@/model/api/actions';
import type { TargetList } from '@/model/api/jobs';
import { filterParams } from '@/model/api/query';
import { getJson } from '../live/api';
import { useStreamClient } from '../live/live-provider';
import { Dialog, DialogBody } from '../ui/dialog';
import { Notice } from '../ui/notice';
import type { ActionRun } from './action-run';
import { ConfirmStep } from './confirm-step';
import { commandOf, type FlowRequest, type Scope, subjectOf } from './flow-request';
import { RunStep } from './run-step';
import { startRun } from './start-run';

async function targetsOf(scope: Scope, signal: AbortSignal): Promise<Target[]> {
  if ('targets' in scope) return scope.targets;
  const except = new Set(scope.except);
  const { targets } = await getJson<TargetList>(`/targets?${filterParams(scope.filter).toString()}`, signal);
  return targets.filter(({ uid }) => !except.has(uid));
}

const isFilled = (targets: Target[]): targets is [Target, ...Target[]] => targets.length > 0;

export default function ActionDialog({ request, onClose }: { request: FlowRequest; onClose: () => void }) {
  const { action } = request;
  const stream = useStreamClient();
  const [run, setRun] = useState<ActionRun>();
  const { data: targets, error } = useQuery({
    queryKey: ['targets', useId()],
    queryFn: ({ signal }) => targetsOf(request, signal),
    initialData: 'targets' in request ? request.targets : undefined,
    staleTime: Infinity,
    gcTime: 0,
  });

  function confirm(spec: ActionSpec, previews: ActionResult[], comment: string) {
    const started = startRun(stream, spec, previews, comment);
    const unsubscribe = started.subscribe(() => {
      if (!started.state.entries.some(({ standing }) => standing === 'applied')) return;
      unsubscribe();
      request.onApplied?.();
      // For one target, the toast tells the rest.
      if (targets?.length === 1) onClose();
    });
    setRun(started);
  }

  // While it applies, closing only cancels, so that the results are still seen.
  const close = () => (run?.state.phase === 'applying' ? run.cancel() : onClose());
  const title = targets?.length ? commandOf(action, subjectOf(action, targets)) : ACTION_INFO[action].label;

  return (
    <Dialog wide title={title} onClose={close}>
      {run ? (
        <RunStep run={run} onClose={onClose} />
      ) : targets && isFilled(targets) ? (
        <ConfirmStep request={request} targets={targets} onConfirm={confirm} onClose={onClose} />
      ) : (
        <DialogBody>
          {error ? (
            <Notice tone="danger" title="The jobs could not be listed.">
              {error.message}
            </Notice>
          ) : (
            <p className="text-muted">
              {targets ? 'No job matches any more.' : 'Listing the jobs that match'}
            </p>
          )}
        </DialogBody>
      )}
    </Dialog>
  );
}
