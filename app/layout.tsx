import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './globals.css';
import type { Metadata } from 'next';
import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { Shell } from '@/components/shell/shell';
import { parseTheme, THEME_COOKIE } from '@/components/shell/theme';
import { Commands } from './commands';
import { Providers } from './providers';

// Each response has its own CSP nonce, and the base path is chosen at start.
export const dynamic = 'force-dynamic';

export const metadata: Metadata = { title: { default: 'Gatehouse', template: '%s · Gatehouse' } };

export default async function RootLayout({ children }: { children: ReactNode }) {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  return (
    <html lang="en" data-theme={theme}>
      <body>
        <Providers>
          <Shell theme={theme} tools={<Commands />}>
            {children}
          </Shell>
        </Providers>
      </body>
    </html>
  );
}
