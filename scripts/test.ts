/** Unit tests, then integration tests on the sandbox, then the same in a browser. */
import { spawnSync } from 'node:child_process';
import { findChromium } from './chromium';

function step(args: string[], env?: Record<string, string>): void {
  const { status } = spawnSync('npx', args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (status !== 0) process.exit(status ?? 1);
}

step(['vitest', 'run', '--project', 'unit']);
step(['vitest', 'run', '--project', 'integration']);
step(['playwright', 'test'], { CHROMIUM_BIN: findChromium() });
