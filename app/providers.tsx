'use client';

import { NuqsAdapter } from 'nuqs/adapters/next/app';
import type { ReactNode } from 'react';
import { ActionFlowProvider } from '@/components/actions/action-flow';
import { LiveProvider } from '@/components/live/live-provider';

export function Providers({ children }: { children: ReactNode }) {
  return (
    <NuqsAdapter>
      <LiveProvider>
        <ActionFlowProvider>{children}</ActionFlowProvider>
      </LiveProvider>
    </NuqsAdapter>
  );
}
