import { job, pathOf, queuePair } from '@/sandbox/samples';
import { expect, expectAccessible, test } from './fixtures';
import { jobsPage } from './jobs-page';

const GATE = 'example.com/data-ready';

for (const { title, queue, heldAs } of [
  { title: 'a plain Job', queue: undefined, heldAs: 'Suspended' },
  { title: 'a Kueue Job', queue: 'main', heldAs: 'Held by label' },
]) {
  test(`${title} appears gated, is released, runs, is held and is resumed`, async ({
    page,
    sandbox,
    gatehouse,
    ns,
  }) => {
    const { row, open, answer, dialog, confirm, sheet, connection } = jobsPage(page);
    await page.goto(`${gatehouse.url}/?namespace=${ns}`);
    await expect(page.getByText('No job matches')).toBeVisible();
    await expect(connection).toHaveText('Live');

    const train = job(ns, 'train', { queue, gates: [GATE], parallelism: 2 });
    await sandbox.create(queuePair(ns, 'main'), train);
    await expect(row('train')).toContainText('Scheduling gate');
    await expect(row('train')).toContainText(`Gates: ${GATE}`);

    await open('train');
    await expect(answer).toContainText(GATE);
    await expect(sheet.getByRole('button', { name: /^Release this Pod/ })).toHaveCount(2);
    await expectAccessible(page);
    await answer.getByRole('button', { name: 'Release gate' }).click();
    await expect(dialog).toContainText('This cannot be undone.');
    await expect(dialog).toContainText('schedulingGates');
    await dialog.getByText('The same with kubectl').click();
    await expect(dialog.getByText(/^kubectl /).first()).toBeVisible();
    await expectAccessible(page);
    await dialog.getByLabel('Comment').fill('the data has landed');
    await confirm('Release gate', `Release gate on ${ns}/train`);
    await expect(row('train')).toContainText('Running');
    await expect(row('train')).toContainText('2 Pods running');
    await expect(sheet.getByRole('list', { name: 'Actions taken' })).toContainText('the data has landed');

    await answer.getByRole('button', { name: 'Hold job' }).click();
    await expect(dialog).toContainText(/stops 2 running Pods/i);
    await confirm('Hold job', `Hold ${ns}/train`);
    await expect(row('train')).toContainText(heldAs);
    expect((await sandbox.client.get(pathOf(train))).spec.suspend).toBe(true);

    await answer.getByRole('button', { name: 'Resume job' }).click();
    await confirm('Resume job', `Resume ${ns}/train`);
    // The gate is in the template, so the new Pods have it again.
    await expect(row('train')).toContainText('Scheduling gate');
    expect((await sandbox.client.get(pathOf(train))).spec.suspend).toBe(false);
  });
}
