import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@/sandbox/loopback';
import { job } from '@/sandbox/samples';
import { startIdentityProvider } from '@/test/deployment/identity-provider';
import { startOauth2Proxy } from '@/test/deployment/oauth2-proxy';
import { lacking } from '@/test/deployment/programs';
import { allow } from '@/test/deployment/roles';
import { expect, test as base } from './fixtures';
import { signInAtProvider } from './ingress-fixtures';
import { jobsPage } from './jobs-page';

const test = base.extend({
  /** Gatehouse behind a real oauth2-proxy, as docs/sign-in.md sets them up. */
  async proxied({ sandbox, serve, ns }, provide) {
    const missing = lacking('oauth2-proxy');
    base.skip(Boolean(missing), missing);
    const [port, proxySecret] = [await freePort(), 'p'.repeat(16)];
    writeFileSync(join(sandbox.dir, 'proxy-secret'), proxySecret);
    const provider = await startIdentityProvider({
      redirectUris: [`http://127.0.0.1:${port}/oauth2/callback`],
      accounts: { 'subject-17': { email: `ann@${ns}.example.com`, email_verified: true, groups: ['ml'] } },
    });
    const { url: upstream } = await serve(
      `--kubeconfig=${sandbox.kubeconfig}`,
      '--auth=proxy',
      '--proxy-user-header=X-Forwarded-Email',
      `--proxy-secret-file=${join(sandbox.dir, 'proxy-secret')}`,
      '--proxy-sign-out-url=/oauth2/sign_out',
    );
    const proxy = await startOauth2Proxy({ port, issuer: provider.issuer, upstream, proxySecret });
    await provide({ url: proxy.url, upstream });
    await Promise.all([proxy.stop(), provider.stop()]);
  },
});

test('behind oauth2-proxy a role bound to the address works, and signing out reaches the other tab', async ({
  page,
  context,
  sandbox,
  proxied: { url, upstream },
  ns,
}) => {
  const { row, open, answer, confirm, connection } = jobsPage(page);
  const user = `proxy:ann@${ns}.example.com`;
  await sandbox.create(allow(user, ns), job(ns, 'train', { suspend: true }));
  await page.goto(`${url}/?namespace=${ns}`);
  await page.getByRole('button', { name: /Sign in with/ }).click();
  await signInAtProvider(page, 'subject-17');
  await expect(page.getByText(user)).toBeVisible();
  await open('train');
  await answer.getByRole('button', { name: 'Resume job' }).click();
  await confirm('Resume job', `Resume ${ns}/train`);
  await expect(row('train')).toContainText('Running');

  const headers = { 'X-Forwarded-Email': 'bo@example.com', 'X-Forwarded-Groups': 'system:masters' };
  expect(await (await page.request.get(`${url}/api/v1/status`, { headers })).json()).toMatchObject({ user });
  expect((await page.request.get(`${upstream}/api/v1/status`, { headers })).status()).toBe(401);

  const other = await context.newPage();
  await other.goto(url);
  await other.getByRole('button', { name: 'Sign out' }).click();
  await expect(other.getByRole('button', { name: /Sign in with/ })).toBeVisible();
  const prompt = page.getByRole('alert').filter({ hasText: 'signed out at the proxy' });
  await expect(prompt).toBeVisible();

  const wasAt = page.url();
  await prompt.getByRole('link', { name: 'Sign in' }).click();
  await page.getByRole('button', { name: /Sign in with/ }).click();
  await expect(connection).toHaveText('Live');
  expect(page.url()).toBe(wasAt);
});
