import { useEffect, useEffectEvent, useId } from 'react';

const markOfEntry = () => (history.state as { dialog?: string } | null)?.dialog;

/** Gives a dialog an entry of its own in the browser's history, so that Back closes it and leaves the page as it is. */
export function useHistoryEntry(onBack: () => void): void {
  const id = useId();
  const goneBack = useEffectEvent(onBack);
  useEffect(() => {
    // Not at once: in development React runs an effect twice, and the first clean-up would go back.
    const timer = setTimeout(() => history.pushState({ ...history.state, dialog: id }, ''));
    const listening = new AbortController();
    addEventListener('popstate', () => goneBack(), { signal: listening.signal });
    return () => {
      clearTimeout(timer);
      listening.abort();
      if (markOfEntry() === id) history.back();
    };
  }, [id]);
}
