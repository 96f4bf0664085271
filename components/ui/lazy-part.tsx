import { type ComponentType, lazy, useEffect } from 'react';
import { toast } from 'sonner';

const PRELOAD_AFTER_MS = 2000;

function Missing() {
  useEffect(() => {
    toast.error('A part of the page could not be loaded', {
      id: 'missing-part',
      description: 'Reload the page once the server can be reached.',
    });
  }, []);
  return null;
}

/** Loads after the first rows, yet before an outage or an upgrade can put it out of reach. If it fails, the rest of the page stays. */
export function lazyPart<Props>(load: () => Promise<{ default: ComponentType<Props> }>) {
  // A failure here is reported when the part is wanted.
  if (typeof window !== 'undefined') setTimeout(() => void load().catch(() => {}), PRELOAD_AFTER_MS);
  return lazy<ComponentType<Props>>(() => load().catch(() => ({ default: Missing })));
}
