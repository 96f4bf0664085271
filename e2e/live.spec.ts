import { job } from '@/sandbox/samples';
import { expect, expectAccessible, test } from './fixtures';
import { jobsPage } from './jobs-page';

test('without its server the page is stale and keeps its rows, then recovers unaided', async ({
  page,
  context,
  sandbox,
  serve,
  ns,
}) => {
  const { row, connection } = jobsPage(page);
  await sandbox.create(job(ns, 'before', { suspend: true }));
  const server = await serve('--kubeconfig', sandbox.kubeconfig);
  await page.goto(`${server.url}/?namespace=${ns}`);
  await expect(row('before')).toBeVisible();

  await server.stop();
  await expect(connection).toHaveText('Stale');
  await expect(page.getByText(/Showing the cluster as of/)).toBeVisible();
  await expect(row('before')).toBeVisible();
  await expectAccessible(page);

  await sandbox.create(job(ns, 'meanwhile', { suspend: true }));
  await serve('--kubeconfig', sandbox.kubeconfig, '--port', new URL(server.url).port);
  await expect(row('meanwhile')).toBeVisible();
  await expect(connection).toHaveText('Live');

  await context.setOffline(true);
  await expect(connection).toHaveText('Stale');
  // Whether or not its code has loaded yet, asking for a dialog must not cost the rows.
  await page.keyboard.press('?');
  await expect(page.getByText(/Search the table|could not be loaded/)).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(row('before')).toBeVisible();
  await context.setOffline(false);
  await expect(connection).toHaveText('Live');
});

test("ages come from the server's clock", async ({ page, sandbox, gatehouse, ns }) => {
  await sandbox.create(job(ns, 'young', { suspend: true }));
  await page.clock.install({ time: new Date('2001-01-01') });
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await expect(jobsPage(page).row('young').locator('time')).toHaveText(/^[1-9]\d?s$/);
});

test('the history chart counts the jobs by state', async ({ page, sandbox, gatehouse, ns }) => {
  await sandbox.create(job(ns, 'charted', { suspend: true }));
  await page.goto(gatehouse.url);
  await page.getByRole('button', { name: 'History' }).click();
  const held = page.getByRole('dialog').getByRole('row').filter({ hasText: 'Held' });
  await expect(held.getByRole('cell').last()).toHaveText(/^[1-9]/);
  await expectAccessible(page);
});

test('rows keep their places under the pointer', async ({ page, sandbox, gatehouse, ns }) => {
  const { row, names } = jobsPage(page);
  await sandbox.create(job(ns, 'm', { suspend: true }), job(ns, 'z', { suspend: true }));
  await page.goto(`${gatehouse.url}/?namespace=${ns}&sort=name`);
  await expect.poll(names).toEqual(['m', 'z']);
  await row('z').hover();
  await sandbox.create(job(ns, 'a', { suspend: true }));
  await expect(page.getByRole('button', { name: /Show 1 change/ })).toBeVisible();
  expect(await names()).toEqual(['m', 'z']);
  await page.mouse.move(0, 0);
  await expect.poll(names).toEqual(['a', 'm', 'z']);
});

test('eight visible tabs all stay live, on three streams', async ({ context, sandbox, gatehouse, ns }) => {
  const tabs = [];
  for (let opened = 0; opened < 8; opened++) {
    const tab = await context.newPage();
    await tab.goto(`${gatehouse.url}/?namespace=${ns}`);
    await expect(jobsPage(tab).connection).toHaveText('Live');
    tabs.push(tab);
  }
  await sandbox.create(job(ns, 'everywhere', { suspend: true }));
  for (const tab of tabs) await expect(jobsPage(tab).row('everywhere')).toBeVisible();
  expect(await tabs[0].evaluate(async () => (await navigator.locks.query()).held.length)).toBe(3);
});

test('a hidden tab lets go of its stream, and catches up when it is shown', async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const { row, connection } = jobsPage(page);
  const streams = () => page.evaluate(async () => (await navigator.locks.query()).held.length);
  // A headless tab is always visible, so this stands in for the browser.
  const setHidden = (hidden: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, hidden);
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await expect(connection).toHaveText('Live');
  await expect.poll(streams).toBe(1);
  await setHidden(true);
  await expect.poll(streams).toBe(0);
  await sandbox.create(job(ns, 'unseen', { suspend: true }));
  await setHidden(false);
  await expect(row('unseen')).toBeVisible();
});

test('without its cluster the page is stale, and says so', async ({ page, sandbox, gatehouse, ns }) => {
  const { row, connection } = jobsPage(page);
  await sandbox.create(job(ns, 'kept', { suspend: true }));
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await expect(row('kept')).toBeVisible();
  await sandbox.stopApiServer();
  try {
    await expect(connection).toHaveText('Stale');
    await expect(row('kept')).toBeVisible();
  } finally {
    await sandbox.startApiServer();
  }
  await expect(connection).toHaveText('Live', { timeout: 60_000 });
});
