import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '@/sandbox/poll';

export const IDLE_SECONDS = 5;

/** A real nginx with its default buffering, HTTP/1.1 to the browser, and a short idle timeout. */
export async function startNginx({ port, basePath, upstreams, strip = false, directives = '' }) {
  const dir = await mkdtemp(join(tmpdir(), 'gatehouse-nginx-'));
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  await writeFile(
    join(dir, 'nginx.conf'),
    `daemon off;
    master_process off;
    pid nginx.pid;
    events {}
    http {
      access_log access.log;
      ${temporary.map((use) => `${use}_temp_path ${use};`).join('\n')}
      upstream gatehouse { ${upstreams.map((url) => `server ${new URL(url).host} max_fails=0;`).join(' ')} }
      server {
        listen 127.0.0.1:${port};
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-Proto $scheme;
        proxy_read_timeout ${IDLE_SECONDS}s;
        ${directives}
        location ${basePath}${strip ? '/' : ''} {
          proxy_pass http://gatehouse${strip ? '/' : ''};
        }
      }
    }`,
  );
  const child = spawn('nginx', ['-p', dir, '-e', 'error.log', '-c', 'nginx.conf'], { stdio: 'inherit' });
  const exited = once(child, 'exit');
  const url = `http://127.0.0.1:${port}${basePath}`;
  await Promise.race([
    until('nginx', async () => child.exitCode !== null || (await fetch(`${url}/readyz`)).ok),
    exited.then(() => Promise.reject(new Error('nginx ended.'))),
  ]);
  return {
    url,
    accessLog: join(dir, 'access.log'),
    async stop() {
      child.kill();
      await exited;
      await rm(dir, { recursive: true });
    },
  };
}
