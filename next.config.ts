import type { NextConfig } from 'next';
import { PHASE_PRODUCTION_BUILD } from 'next/constants';

export default function config(phase: string): NextConfig {
  // The server replaces the placeholder at start, so one build serves under any sub-path.
  const basePath = phase === PHASE_PRODUCTION_BUILD ? '/__gatehouse_base__' : '';
  return {
    output: 'standalone',
    basePath,
    env: { NEXT_PUBLIC_BASE_PATH: basePath },
    typescript: { ignoreBuildErrors: true },
    images: { unoptimized: true },
    poweredByHeader: false,
    devIndicators: false,
    agentRules: false,
  };
}
