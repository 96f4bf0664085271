import type { Changes } from '@/model/actions/plan';
import type { PreviewPromise } from '@/model/actions/promise';
import type { ActionOutcome, ActionResult, ChangeResult, Target } from '@/model/api/actions';

/** What came of one target. `promise` becomes the `expect` of a dry run. */
export type TargetResult = Omit<ActionResult, keyof Target> & { promise?: PreviewPromise };

const FAILURES_WORST_FIRST: readonly ActionOutcome[] = ['failed', 'forbidden', 'refused', 'conflict'];

export const GONE = 'It was deleted or replaced since you saw it, so it was left untouched.';
export const CANCELLED = 'Cancelled.';

export const nothingWritten = (outcome: ActionOutcome, message: string): TargetResult => ({
  outcome,
  message,
  changes: [],
  ...(outcome === 'failed' && { retry: 'repeat' }),
});

export function summarise(
  plan: Omit<Changes, 'outcome' | 'changes'>,
  changes: ChangeResult[],
  dryRun: boolean,
): TargetResult {
  const made = changes.filter(({ outcome }) => outcome === 'applied' || outcome === 'previewed').length;
  const failure = FAILURES_WORST_FIRST.map((worst) => changes.find(({ outcome }) => outcome === worst)).find(
    Boolean,
  );
  const { message, promise, irreversible, stopsPods, evicts } = plan;
  if (failure) {
    const partly =
      made > 0 ? ` ${made} of ${changes.length} changes ${dryRun ? 'would be' : 'were'} made.` : '';
    const result = nothingWritten(failure.outcome, `${failure.message}${partly}`);
    return { ...result, changes, irreversible, promise };
  }
  if (made === 0)
    return { outcome: 'unchanged', message: 'Someone else had already made this change.', changes };
  const kubectl = changes.map((change) => change.kubectl).join(plan.independent ? '\n' : ' && ');
  return {
    outcome: dryRun ? 'previewed' : 'applied',
    message,
    changes,
    kubectl,
    irreversible,
    stopsPods,
    evicts,
    promise,
  };
}
