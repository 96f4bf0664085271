import { sessionEnded } from './api';
import type { StreamClient } from './stream-client';
import { webLockSlot } from './stream-slot';

/** Runs the client while the tab is visible and signed in. Returns the function that ends that. */
export function followTab(client: StreamClient): () => void {
  const slot = webLockSlot();
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const followVisibility = () => (document.hidden ? client.stop() : client.start(slot));

  document.addEventListener('visibilitychange', followVisibility, options);
  addEventListener('online', client.reconnect, options);
  addEventListener('offline', () => client.fail('This browser is offline.'), options);
  sessionEnded.addEventListener('abort', () => client.signOut(), options);
  followVisibility();

  return () => {
    listening.abort();
    client.stop();
  };
}
