/** A run is the page's own request, so leaving the page cancels it. This warns before, and tells afterwards. */
import { toast } from 'sonner';
import type { ActionSpec, Target } from '@/model/api/actions';

const KEY = 'gatehouse.interrupted-action';

export interface Interruption {
  command: string;
  spec: ActionSpec;
  /** The targets that had no answer yet. */
  rest: Target[];
  total: number;
}

/** Returns the function that stands the guard down. */
export function guardAgainstLeaving(interruption: () => Interruption): () => void {
  const guard = new AbortController();
  const { signal } = guard;
  // Saved before the page goes, because the browser fails the request first.
  addEventListener(
    'beforeunload',
    (event) => {
      event.preventDefault();
      sessionStorage.setItem(KEY, JSON.stringify(interruption()));
    },
    { signal },
  );
  return () => guard.abort();
}

export const forgetInterruption = () => sessionStorage.removeItem(KEY);

export function tellOfInterruption(onReview: (spec: ActionSpec, targets: Target[]) => void): void {
  const saved = sessionStorage.getItem(KEY);
  if (!saved) return;
  forgetInterruption();
  const { command, spec, rest, total } = JSON.parse(saved) as Interruption;
  toast.warning(`Interrupted: ${command}`, {
    description: `The page was left while ${rest.length} of ${total} had no answer.`,
    duration: Infinity,
    closeButton: true,
    action: { label: 'Preview those', onClick: () => onReview(spec, rest) },
  });
}
