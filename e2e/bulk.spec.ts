import { job, pathOf, queuePair } from '@/sandbox/samples';
import { expect, expectAccessible, test } from './fixtures';
import { jobsPage } from './jobs-page';

const APPLY = /\/api\/v1\/actions\?progress/;

test('a bulk action touches only what was previewed, and reports each failure', async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const { row, dialog } = jobsPage(page);
  const paused = (name) => job(ns, name, { suspend: true });
  const isSuspended = async (name) => (await sandbox.client.get(pathOf(paused(name)))).spec.suspend;
  await sandbox.create(['a', 'b', 'replaced', 'spared'].map(paused), job(ns, 'running'));
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await expect(row('running')).toContainText('Running');

  await page.getByRole('checkbox', { name: 'Select all matching jobs' }).check();
  await row('spared').getByRole('checkbox').click();
  const selection = page.getByRole('region', { name: 'Selection' });
  await expect(selection).toContainText('4 selected');
  await expectAccessible(page);
  await selection.getByRole('button', { name: 'Resume' }).click();
  await expect(dialog.getByRole('region', { name: 'Will change' }).getByRole('listitem')).toHaveCount(3);
  await expect(dialog.getByRole('region', { name: 'Nothing to change' })).toContainText('running');
  await expectAccessible(page);

  await sandbox.client.request('DELETE', pathOf(paused('replaced')), {
    body: { propagationPolicy: 'Background' },
  });
  await sandbox.create(paused('replaced'), paused('latecomer'));
  await dialog.getByRole('button', { name: 'Resume 3 jobs' }).click();
  await expect(dialog).toContainText('2 of 3 done.');
  await expect(dialog.getByRole('region', { name: 'Changed meanwhile' })).toContainText('replaced');
  await expect(dialog.getByRole('button', { name: /^(Retry|Preview)/ })).toHaveCount(0);
  await expectAccessible(page);
  expect(await Promise.all(['a', 'b', 'replaced', 'spared', 'latecomer'].map(isSuspended))).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("a group's gate is released at once, and a lost request can be retried", async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const { dialog } = jobsPage(page);
  await sandbox.create(['a', 'b', 'c'].map((name) => job(ns, name, { gates: ['example.com/licence'] })));
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await page.getByRole('button', { name: 'Group' }).click();
  await page.getByRole('menuitemradio', { name: 'By cause' }).click();
  const group = page.getByRole('row').filter({ hasText: 'Scheduling gate' });
  await expect(group.getByRole('cell', { name: '3', exact: true })).toBeVisible();
  await expectAccessible(page);

  await group.getByRole('button', { name: 'Release gate' }).click();
  await expect(dialog).toContainText('3 jobs and 3 Pods');
  await page.route(APPLY, (route) => route.abort(), { times: 1 });
  await dialog.getByRole('button', { name: 'Release gate on 3 jobs' }).click();
  await expect(dialog.getByRole('region', { name: 'Failed' }).getByRole('listitem')).toHaveCount(3);
  await dialog.getByRole('button', { name: 'Retry 3 not applied' }).click();
  await expect(dialog).toContainText('3 of 3 done.');
  await dialog.getByRole('button', { name: 'Close', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Running 3' })).toBeVisible();
});

const GATE = 'example.com/licence';

/** Opens the preview of a release of all these jobs' Pods, which keep a second gate so that nothing starts. */
async function previewRelease({ page, sandbox, gatehouse, ns }, jobs, parallelism = 1) {
  const { dialog } = jobsPage(page);
  const gates = [GATE, 'example.com/keep'];
  await sandbox.create(
    Array.from({ length: jobs }, (_, index) => job(ns, `job-${index}`, { gates, parallelism })),
  );
  const stillGated = async () => {
    const { rows } = await (await fetch(`${gatehouse.url}/api/v1/jobs?namespace=${ns}`)).json();
    const { items } = await sandbox.client.get(`/api/v1/namespaces/${ns}/pods`);
    const known = rows.reduce((sum, { pods }) => sum + pods.gated, 0);
    return known === jobs * parallelism
      ? items.filter(({ spec }) => spec.schedulingGates.length === 2).length
      : NaN;
  };
  await expect.poll(stillGated).toBe(jobs * parallelism);
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await page.getByRole('checkbox', { name: 'Select all matching jobs' }).check();
  await page.getByRole('region', { name: 'Selection' }).getByRole('button', { name: 'Release gate' }).click();
  await expect(dialog.getByRole('radio')).toHaveCount(2);
  await dialog.getByRole('radio', { name: new RegExp(GATE) }).check();
  const confirm = dialog.getByRole('button', { name: `Release gate on ${jobs} jobs` });
  await expect(confirm).toBeEnabled();
  return { dialog, confirm, stillGated };
}

const holdRequests = (page) => page.route(APPLY, () => {});

test('a few jobs with many Pods can be cancelled, and the page says how far it came', async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const { dialog, confirm, stillGated } = await previewRelease({ page, sandbox, gatehouse, ns }, 20, 20);
  const looks = [];
  page.on('request', (request) => /\/api\/v1\/jobs\//.test(request.url()) && looks.push(request.url()));
  // In the page, so that a slow machine cannot finish the release between the first result and the click.
  await page.evaluate(() =>
    new MutationObserver(() => {
      const cancel = [...document.querySelectorAll('button')].find(
        ({ textContent }) => textContent === 'Cancel the rest',
      );
      if (document.querySelector('progress')?.value > 0) cancel?.click();
    }).observe(document.body, { subtree: true, childList: true, attributes: true }),
  );
  await confirm.click();
  await expect(dialog).toContainText(/\d+ of 20 done/);
  const done = Number(/(\d+) of 20 done/.exec(await dialog.innerText())[1]);
  await expect(dialog.getByRole('button', { name: `Retry ${20 - done} not applied` })).toBeVisible();
  const inPart = [...(await dialog.innerText()).matchAll(/(\d+) of 20 Pods went through/g)];
  const released = done * 20 + inPart.reduce((sum, [, pods]) => sum + Number(pods), 0);
  expect([await stillGated(), released < 400, looks]).toEqual([400 - released, true, []]);
  await expectAccessible(page);
});

test('a double click confirms once, and what lost its answer is found to be done', async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const { dialog, confirm, stillGated } = await previewRelease({ page, sandbox, gatehouse, ns }, 3);
  await page.route(APPLY, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await confirm.dblclick();
  await expect(dialog).toContainText('3 of 3 done.');
  expect(await stillGated()).toBe(0);
});

test('a request that hangs can be left, by Cancel or by Back', async ({ page, sandbox, gatehouse, ns }) => {
  const { dialog, confirm } = await previewRelease({ page, sandbox, gatehouse, ns }, 2);
  const url = page.url();
  await holdRequests(page);
  await confirm.dblclick();
  await dialog.getByRole('button', { name: 'Cancel the rest' }).click();
  await expect(dialog.getByRole('region', { name: 'Cancelled' }).getByRole('listitem')).toHaveCount(2);
  await dialog.getByRole('button', { name: 'Retry 2 not applied' }).click();
  await expect(dialog.getByRole('button', { name: 'Cancel the rest' })).toBeVisible();
  await page.goBack();
  await expect(dialog).toHaveCount(0);
  await expect(jobsPage(page).toast('Not done: Release gate on 2 jobs')).toBeVisible();
  expect(page.url()).toBe(url);
});

test('a reload is warned of, and afterwards offers the rest', async ({ page, sandbox, gatehouse, ns }) => {
  const { dialog, confirm } = await previewRelease({ page, sandbox, gatehouse, ns }, 2);
  await holdRequests(page);
  await confirm.click();
  const warnings = [];
  page.on('dialog', (warning) => warnings.push(warning.type()) && warning.accept());
  await page.reload();
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await expect(jobsPage(page).toast('Interrupted: Release gate on 2 jobs')).toBeVisible();
  expect(warnings).toEqual(['beforeunload']);
  await page.getByRole('button', { name: 'Preview those' }).click();
  await dialog.getByRole('button', { name: 'Release gate on 2 jobs' }).click();
  await expect(dialog).toContainText('2 of 2 done.');
});

test('holding a full queue from the page admits none of those that wait', async ({
  page,
  sandbox,
  gatehouse,
  ns,
}) => {
  const count = Number(process.env.BULK_JOBS ?? 30);
  const patience = { timeout: Math.max(30_000, count * 300) };
  test.setTimeout(4 * patience.timeout);
  const { dialog } = jobsPage(page);
  await sandbox.create(
    queuePair(ns, 'main', { cpu: 10 }),
    Array.from({ length: count }, (_, index) => job(ns, `job-${index}`, { queue: 'main' })),
  );
  const workloads = async () =>
    (await sandbox.client.get(`/apis/kueue.x-k8s.io/v1beta2/namespaces/${ns}/workloads`)).items;
  await expect.poll(workloads, patience).toHaveLength(count);
  await page.goto(`${gatehouse.url}/?namespace=${ns}`);
  await expect(page.getByRole('button', { name: 'Running 10' })).toBeVisible();
  await page.getByRole('checkbox', { name: 'Select all matching jobs' }).check();
  await page.getByRole('region', { name: 'Selection' }).getByRole('button', { name: 'Hold' }).click();
  const all = count.toLocaleString('en-US');
  await expect(dialog).toContainText('Stops 10 running Pods in all.', patience);
  await dialog.getByRole('button', { name: `Hold ${all} jobs` }).click(patience);
  await expect(dialog).toContainText(`${all} of ${all} done.`, patience);
  expect(
    (await workloads()).filter(({ status }) => status.conditions.some(({ type }) => type === 'Admitted')),
  ).toHaveLength(10);
});
