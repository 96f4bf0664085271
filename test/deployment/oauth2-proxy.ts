import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from '@/sandbox/poll';
import { CLIENT } from './identity-provider';

/** A real oauth2-proxy, with its default headers and the flags that docs/sign-in.md gives. */
export async function startOauth2Proxy({ port, issuer, upstream, proxySecret }) {
  const url = `http://127.0.0.1:${port}`;
  const flags = {
    'http-address': `127.0.0.1:${port}`,
    provider: 'oidc',
    'oidc-issuer-url': issuer,
    'client-id': CLIENT.id,
    'redirect-url': `${url}/oauth2/callback`,
    'code-challenge-method': 'S256',
    scope: 'openid email groups',
    'email-domain': '*',
    'cookie-secure': false,
    upstream,
  };
  const env = {
    PATH: process.env.PATH,
    OAUTH2_PROXY_CLIENT_SECRET: CLIENT.secret,
    OAUTH2_PROXY_COOKIE_SECRET: 'c'.repeat(32),
    OAUTH2_PROXY_BASIC_AUTH_PASSWORD: proxySecret,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn('oauth2-proxy', args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  await Promise.race([
    until('oauth2-proxy', async () => child.exitCode !== null || (await fetch(`${url}/ping`)).ok),
    exited.then(() => Promise.reject(new Error('oauth2-proxy ended.'))),
  ]);
  return {
    url,
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
