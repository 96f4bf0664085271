import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { freePort } from '@/sandbox/loopback';
import { CLIENT, startIdentityProvider } from '@/test/deployment/identity-provider';
import { startNginx } from '@/test/deployment/nginx';
import { lacking } from '@/test/deployment/programs';
import { test as base } from './fixtures';

export const BASE_PATH = '/tools/gatehouse';

/** `ingress(options)` starts replicas under a sub-path behind nginx. With `accounts` they sign in through a provider. */
export const test = base.extend({
  async ingress({ sandbox, serve }, provide) {
    const missing = lacking('nginx');
    base.skip(Boolean(missing), missing);
    const started = [];
    const secretFile = (name, text) => {
      writeFileSync(join(sandbox.dir, name), text);
      return join(sandbox.dir, name);
    };
    await provide(async ({ flags = [], replicas = 1, accounts, tokenSeconds, ...proxy }) => {
      const port = await freePort();
      const redirectUris = [`http://127.0.0.1:${port}${BASE_PATH}/auth/callback`];
      const provider = accounts && (await startIdentityProvider({ redirectUris, accounts, tokenSeconds }));
      started.push(provider);
      const oidc = provider
        ? [
            '--auth=oidc',
            `--oidc-issuer=${provider.issuer}`,
            `--oidc-client-id=${CLIENT.id}`,
            `--oidc-client-secret-file=${secretFile('client', CLIENT.secret)}`,
          ]
        : [];
      const common = [
        `--kubeconfig=${sandbox.kubeconfig}`,
        `--base-path=${BASE_PATH}`,
        `--session-secret-file=${secretFile('session', 's'.repeat(32))}`,
      ];
      const startReplica = (...more) => serve(...common, ...oidc, ...flags, ...more);
      const servers = await Promise.all(Array.from({ length: replicas }, () => startReplica()));
      const nginx = await startNginx({
        port,
        basePath: BASE_PATH,
        upstreams: servers.map(({ url }) => url),
        ...proxy,
      });
      started.push(nginx);
      return { ...nginx, servers, startReplica, provider };
    });
    await Promise.all(started.map((each) => each?.stop()));
  },
});

export async function signInAtProvider(page: Page, account: string) {
  await page.getByLabel('Account').fill(account);
  await page.getByRole('button', { name: 'Continue' }).click();
}

export async function signInWithToken(page: Page, token: string) {
  await page.getByLabel('Token').fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
}
