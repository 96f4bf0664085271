'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import { request, textChunks } from './api';
import { followTab } from './follow-tab';
import { type OpenStream, StreamClient } from './stream-client';

const StreamContext = createContext<StreamClient | null>(null);

const openStream: OpenStream = async function* (params, signal) {
  yield* textChunks(await request(`/stream?${params.toString()}`, { signal }));
};

export function LiveProvider({ children }: { children: ReactNode }) {
  const [stream] = useState(() => new StreamClient(openStream));
  const [queries] = useState(
    () =>
      new QueryClient({
        defaultOptions: { queries: { retry: false, gcTime: 30_000, networkMode: 'always' } },
      }),
  );
  useEffect(() => followTab(stream), [stream]);
  return (
    <QueryClientProvider client={queries}>
      <StreamContext value={stream}>{children}</StreamContext>
    </QueryClientProvider>
  );
}

export function useStreamClient(): StreamClient {
  const client = use(StreamContext);
  if (!client) throw new Error('LiveProvider is missing.');
  return client;
}
