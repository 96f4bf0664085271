/** Whether every word of the search appears in one of the texts, in any case. */
export function matches(search: string, texts: readonly (string | null)[]): boolean {
  if (!search) return true;
  const text = texts.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
