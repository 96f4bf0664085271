import type { Row } from '../row';
import { FAILURE_CAUSES } from './failure-causes';
import { REASONS } from './reasons';

/** For a job that failed or keeps failing, the failure says more than the reason does. */
export function nextStepFor({ state, reason, failure }: Row): string | null {
  const isFailing = state === 'failed' || reason === 'retry-backoff' || reason === 'container-waiting';
  return failure && isFailing ? FAILURE_CAUSES[failure.cause].nextStep : reason && REASONS[reason].nextStep;
}
