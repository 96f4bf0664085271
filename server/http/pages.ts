import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type createNext from 'next';

/** What renders everything that is not the API. */
export interface Pages {
  development: boolean;
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Gets ready ahead of the first request. */
  warmUp(): Promise<unknown>;
}

/** The base path that `next.config.ts` compiles into the build. */
const PLACEHOLDER = '/__gatehouse_base__';
const TEXT_FILE = /\.(js|json|html|rsc|css|meta|body)$/;

/** Next compiles its base path in, so each run serves a copy of the build with the real one put in. */
function copyWithBasePath(built: string, basePath: string): string {
  const dir = mkdtempSync(join(tmpdir(), 'gatehouse-pages-'));
  process.once('exit', () => rmSync(dir, { recursive: true, force: true }));
  cpSync(built, dir, { recursive: true, filter: (path) => path !== join(built, 'node_modules') });
  for (const name of readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((file) =>
    TEXT_FILE.test(file),
  )) {
    const text = readFileSync(join(dir, name), 'utf8');
    if (text.includes(PLACEHOLDER)) writeFileSync(join(dir, name), text.replaceAll(PLACEHOLDER, basePath));
  }
  symlinkSync(join(built, 'node_modules'), join(dir, 'node_modules'), 'junction');
  return dir;
}

async function startNext(built: string, basePath: string) {
  const dir = copyWithBasePath(built, basePath);
  const { config } = JSON.parse(readFileSync(join(dir, '.next', 'required-server-files.json'), 'utf8')) as {
    config: unknown;
  };
  // As Next's own standalone server does. Without it, Next looks for its build tools.
  Object.assign(process.env, {
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(config),
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
  });
  const next = createRequire(join(dir, 'index.js'))('next') as typeof createNext;
  const app = next({ dev: false, dir, quiet: true });
  // Even when quiet, Next announces its configuration, in a line that is not JSON.
  const { log } = console;
  console.log = () => {};
  await app.prepare().finally(() => (console.log = log));
  return app.getRequestHandler();
}

/** Next starts on first use, so that it does not compete with reading the cluster. */
export function builtPages(built: string, basePath: string): Pages {
  let handler: ReturnType<typeof startNext> | undefined;
  const warmUp = () => (handler ??= startNext(built, basePath));
  return {
    development: false,
    warmUp,
    handle: async (request, response) => (await warmUp())(request, response),
  };
}
