import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from '@playwright/test';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** `CHROMIUM_BIN`, one on PATH, or Playwright's own, which is installed if need be. */
export function findChromium(): string {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const find = () =>
    process.env.CHROMIUM_BIN || [...onPath, chromium.executablePath()].find((path) => existsSync(path));
  if (!find())
    spawnSync('npx', ['playwright', 'install', '--no-shell', 'chromium'], {
      stdio: 'ignore',
      timeout: 300_000,
    });
  const found = find();
  if (found) return found;
  console.error(
    'The browser tests need Chromium: install it (on Debian, "apt-get install chromium"), or name one in CHROMIUM_BIN.',
  );
  process.exit(1);
}
