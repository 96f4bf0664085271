/** Each line marks its main link or button with `data-line`, and the browser's focus is the cursor. */
const lineLinks = () => [...document.querySelectorAll<HTMLElement>('[data-line]')];

export function focusLine(step: 1 | -1): void {
  const links = lineLinks();
  const row = document.activeElement?.closest('tr');
  const focused = links.findIndex((link) => row?.contains(link));
  const from = focused === -1 ? links.findIndex((link) => link.closest('[aria-current]')) : focused;
  links[from === -1 ? 0 : from + step]?.focus();
}

export const focusLineOf = (id: string) =>
  lineLinks()
    .find((link) => link.dataset.line === id)
    ?.focus();
