import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { job, namespace } from '@/sandbox/samples';
import { startSandbox } from '@/sandbox/sandbox';
import { allow } from './deployment/roles';
import { bearer, visitor } from './deployment/visitor';
import { blackHole, refuse, startProxy, when } from './faults/proxy';
import { asOperator } from './support/cluster';
import { startGatehouse, targetOf } from './support/gatehouse';

const LIST = '/api/v1/namespaces/kube-system/configmaps/gatehouse-sign-outs';

let sandbox, sessionSecretFile, first, second, train, logPath;
const operator = asOperator(() => sandbox);
const start = (options) =>
  startGatehouse({ kubeconfig: sandbox.kubeconfig, auth: 'token', sessionSecretFile, ...options });

async function startForTest(options) {
  const gatehouse = await start(options);
  onTestFinished(() => gatehouse.stop());
  return gatehouse;
}

/** A replica whose requests for the ConfigMap can be made to fail. */
async function startFaulty() {
  const proxy = await startProxy(sandbox);
  onTestFinished(() => proxy.stop());
  const fail = (fault, method) =>
    (proxy.fault = when(
      (call) => call.path.includes('/configmaps') && call.method === (method ?? call.method),
      fault,
    ));
  return { ...(await startForTest({ kubeconfig: proxy.kubeconfig })), fail, heal: proxy.heal };
}

async function signIn({ url }, user = 'ann', cookies = new Map()) {
  const who = visitor(url, {}, cookies);
  await who.submit('/auth/sign-in', { token: sandbox.tokenOf(user) });
  return who;
}

/** Someone who has copied the cookies as they are now. */
const copyOf = ({ cookies }, { url }) => visitor(url, {}, new Map(cookies));
const statusOf = async (who) => (await who.send('/api/v1/status')).status;

async function followLog(who) {
  const response = await who.send(logPath);
  const log = { status: response.status, ended: false };
  void response
    .text()
    .catch(() => {})
    .finally(() => (log.ended = true));
  return log;
}

beforeAll(async () => {
  sandbox = await startSandbox({ kueue: false, users: ['ann', 'bo', 'cy'].map((name) => ({ name })) });
  sessionSecretFile = join(sandbox.dir, 'session-secret');
  writeFileSync(sessionSecretFile, 's'.repeat(32));
  await sandbox.create(
    namespace('team'),
    ...['ann', 'bo', 'proxy:ann', 'proxy:bo'].map((user) => allow(user, 'team')),
  );
  train = await operator.create(job('team', 'train'));
  [first, second] = await Promise.all([start(), start()]);
  const running = async () => (await operator.podsOf(train)).find(({ status }) => status.phase === 'Running');
  const { metadata } = await vi.waitUntil(running, 60_000);
  logPath = `/api/v1/jobs/team/Job/train/logs?follow=true&pod=${metadata.name}`;
});

afterAll(async () => {
  await Promise.all([first?.stop(), second?.stop()]);
  await sandbox?.stop();
});

test('a sign-out holds on the other replica and after a restart, and ends streams and logs there', async () => {
  const [who, elsewhere] = await Promise.all([signIn(first), signIn(second, 'bo')]);
  const otherBrowser = await signIn(first);
  const copies = [first, second].map((replica) => copyOf(who, replica));
  const stream = copies[1].stream();
  const log = await followLog(copies[1]);
  await expect.poll(() => [stream.page?.total, log]).toEqual([1, { status: 200, ended: false }]);

  await who.submit('/auth/sign-out');
  expect(await copies[0].get('/status')).toMatchObject({ status: 401, detail: 'You have signed out.' });
  await expect
    .poll(async () => [await statusOf(copies[1]), stream.ended, log.ended])
    .toEqual([401, true, true]);
  const restarted = await startForTest();
  const atRestarted = [copies[0], otherBrowser, elsewhere].map((each) => statusOf(copyOf(each, restarted)));
  expect(await Promise.all(atRestarted)).toEqual([401, 200, 200]);

  const { data } = await sandbox.client.get(LIST);
  expect(JSON.parse(data['sign-outs.json']).signOuts).toEqual([
    {
      user: expect.stringMatching(/^[\w-]{16}$/),
      from: expect.any(Number),
      to: expect.any(Number),
      expires: expect.any(Number),
    },
  ]);
});

test('sign-outs on two replicas at once are all kept', async () => {
  const everyone = [];
  for (let index = 0; index < 12; index++) everyone.push(await signIn(index % 2 ? first : second, 'cy'));
  const copies = everyone.map(({ cookies }) => ({ cookies: new Map(cookies) }));
  const answers = await Promise.all(everyone.map((who) => who.submit('/auth/sign-out')));
  expect(new Set(answers.map(({ headers }) => headers.get('location')))).toEqual(
    new Set(['/auth/signed-out']),
  );
  const restarted = await startForTest();
  expect(await Promise.all(copies.map((copy) => statusOf(copyOf(copy, restarted))))).toEqual(
    Array(12).fill(401),
  );
});

test('signing in again leaves no earlier cookie that cannot be signed out', async () => {
  const who = await signIn(first);
  const earlier = copyOf(who, first);
  await signIn(first, 'ann', who.cookies);
  expect(await statusOf(earlier)).toBe(200);
  await who.submit('/auth/sign-out');
  expect(await statusOf(earlier)).toBe(401);
});

test("a tab that shows one user cannot act as the next to sign in, and the first one's session ends", async () => {
  const browser = await signIn(first);
  const asAnn = copyOf(browser, first);
  const shown = { 'Gatehouse-User': (await browser.send('/api/v1/status')).headers.get('gatehouse-user') };
  const hold = { action: 'hold', targets: [targetOf(train)] };
  expect((await browser.post({ ...hold, dryRun: true }, shown)).status).toBe(200);
  await signIn(first, 'bo', browser.cookies);
  expect(await (await browser.post(hold, shown)).json()).toMatchObject({
    status: 412,
    detail: 'You are now signed in as bo.',
  });
  expect([(await operator.read(train)).spec.suspend, await statusOf(asAnn)]).toEqual([false, 401]);
});

test('a followed log ends with the right to read it', async () => {
  const [, binding] = await sandbox.create(
    allow('cy', 'team', ['pods/log']),
    allow('cy', 'team', ['jobs', 'pods']),
  );
  const cy = visitor(first.url, bearer(sandbox.tokenOf('cy')));
  const kept = await followLog(await signIn(first));
  await expect.poll(async () => (await cy.send(logPath.replace('follow=true', ''))).status).toBe(200);
  const log = await followLog(cy);
  await operator.remove(binding);
  await expect.poll(() => log).toEqual({ status: 200, ended: true });
  expect(kept).toEqual({ status: 200, ended: false });
});

test("behind a proxy, signing out ends that user's streams and logs on every replica", async () => {
  const options = { auth: 'proxy', proxyTrusted: ['127.0.0.1'], proxySignOutUrl: '/oauth2/sign_out' };
  const [here, there] = await Promise.all([startForTest(options), startForTest(options)]);
  const as = (user, { url }) => visitor(url, { 'X-Forwarded-User': user });
  const [stream, others] = ['ann', 'bo'].map((user) => as(user, there).stream());
  const log = await followLog(as('ann', there));
  await expect.poll(() => [stream.page?.total, others.page?.total]).toEqual([1, 1]);
  expect((await as('ann', here).submit('/auth/sign-out')).headers.get('location')).toBe('/oauth2/sign_out');
  await expect.poll(() => [stream.ended, log]).toEqual([true, { status: 200, ended: true }]);
  expect([others.ended, await statusOf(as('ann', there))]).toEqual([false, 200]);
});

test.each([undefined, 'PATCH'])(
  'without the right to the list (%s), a session holds only where it began',
  async (method) => {
    const replica = await startFaulty();
    replica.fail(refuse(403, 'configmaps is forbidden'), method);
    const who = await signIn(replica);
    const copy = copyOf(who, replica);
    expect([await statusOf(who), await statusOf(copyOf(who, second))]).toEqual([200, 401]);
    await who.submit('/auth/sign-out');
    expect(await statusOf(copy)).toBe(401);
  },
);

test('a replica that cannot read the list stops accepting sessions, and ends their streams', async () => {
  const replica = await startFaulty();
  const who = await signIn(replica);
  const stream = who.stream();
  await expect.poll(() => stream.page?.total).toBe(1);
  replica.fail(blackHole);
  await expect.poll(async () => [await statusOf(who), stream.ended]).toEqual([503, true]);
  expect(await statusOf(visitor(replica.url, bearer(sandbox.tokenOf('ann'))))).toBe(200);
  replica.heal();
  await expect.poll(() => statusOf(who)).toBe(200);
});

test('a sign-out that cannot be stored says so, and is stored later', async () => {
  const replica = await startFaulty();
  const who = await signIn(replica);
  const [here, there] = [replica, second].map((each) => copyOf(who, each));
  replica.fail(refuse(500, 'etcd is down'), 'PATCH');
  const page = await who.send((await who.submit('/auth/sign-out')).headers.get('location'));
  expect(await page.text()).toContain('has not yet stored that');
  expect([who.cookies.size, await statusOf(here), await statusOf(there)]).toEqual([0, 401, 200]);
  replica.heal();
  await expect.poll(() => statusOf(there)).toBe(401);
});

test.each([
  ['deleted', () => sandbox.client.request('DELETE', LIST)],
  ['damaged', () => sandbox.client.patch(LIST, 'merge', { data: { 'sign-outs.json': '{' } })],
])('a list that was %s ends every session, and revives none', async (_how, lose) => {
  const [gone, stayed] = [await signIn(first), await signIn(first, 'bo')];
  const copy = copyOf(gone, first);
  await gone.submit('/auth/sign-out');
  await lose();
  const next = await signIn(second);
  const restarted = await startForTest();
  const statuses = [copyOf(next, first), ...[copy, stayed].map((each) => copyOf(each, restarted))].map(
    statusOf,
  );
  expect(await Promise.all(statuses)).toEqual([200, 401, 401]);
});
