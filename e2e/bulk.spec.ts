import { job, pathOf } from '@/sandbox/samples';
import { expect, expectAccessible, test } from './fixtures';
import { jobsPage } from './jobs-page';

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
  await expect(dialog.getByRole('button', { name: 'Retry 1 not applied' })).toBeVisible();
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
  await page.route('**/api/v1/actions', (route) => route.abort(), { times: 1 });
  await dialog.getByRole('button', { name: 'Release gate on 3 jobs' }).click();
  await expect(dialog.getByRole('region', { name: 'Failed' }).getByRole('listitem')).toHaveCount(3);
  await dialog.getByRole('button', { name: 'Retry 3 not applied' }).click();
  await expect(dialog).toContainText('3 of 3 done.');
  await dialog.getByRole('button', { name: 'Close', exact: true }).click();
  await expect(page.getByRole('button', { name: 'Running 3' })).toBeVisible();
});
