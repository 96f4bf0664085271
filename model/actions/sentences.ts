export const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ');

const NAMED = 5;

/** "a, b and c", cut short after a few. */
export function listed(items: readonly string[]): string {
  const more = items.length > NAMED ? [`${items.length - NAMED} more`] : [];
  return new Intl.ListFormat('en-GB').format([...items.slice(0, NAMED), ...more]);
}
