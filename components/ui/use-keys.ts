import { useEffect, useEffectEvent } from 'react';

const TAKES_KEYS = 'input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu]';

/** Page-wide shortcuts, by `KeyboardEvent.key`. They rest while the user types, or a dialog or menu has focus. */
export function useKeys(handlers: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const handler = handlers[event.key];
    if (!handler || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
    // In a tab's panel, the arrows scroll.
    if (event.key.startsWith('Arrow') && document.activeElement?.closest('[role=tabpanel]')) return;
    event.preventDefault();
    handler();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
