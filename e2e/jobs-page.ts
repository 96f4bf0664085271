import { expect, type Page } from '@playwright/test';

/** The parts of the Jobs page, found as a screen reader would find them. */
export function jobsPage(page: Page) {
  const table = page.getByRole('grid', { name: 'Jobs' });
  const sheet = page.getByRole('region', { name: 'Job details' });
  const dialog = page.getByRole('dialog');
  const row = (name: string) =>
    table.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });
  const toast = (text: string) => page.getByRole('region', { name: /Notifications/ }).getByText(text);
  return {
    table,
    sheet,
    dialog,
    row,
    toast,
    answer: sheet.getByRole('region', { name: 'Answer' }),
    connection: page.getByRole('status', { name: 'Connection' }),
    /** In the order shown. */
    names: () =>
      table.getByRole('link').evaluateAll((links) => links.map((link) => link.getAttribute('aria-label'))),
    open: (name: string) => table.getByRole('link', { name, exact: true }).click(),
    chooseAction: async (label: string) => {
      await sheet.getByRole('button', { name: 'All actions' }).click();
      await page.getByRole('menuitem', { name: new RegExp(`^${label}`) }).click();
    },
    /** Presses the dialog's button, and waits until the page calls the action done. */
    confirm: async (button: string, done: string) => {
      await dialog.getByRole('button', { name: button, exact: true }).click();
      await expect(toast(`Done: ${done}`)).toBeVisible();
    },
  };
}
