import { count } from '../wording';

/** `a`, `a and b`, `a, b, c and 4 more`. */
export function someOf(names: readonly string[], shown = 3): string {
  const parts = names.length > shown ? [...names.slice(0, shown), `${names.length - shown} more`] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : (parts[0] ?? '');
}

/** A holder is a comma list. */
export const asHolder = (nodes: readonly string[]) => nodes.slice(0, 3).join(', ');

/** `the one node`, `the 3 nodes`. */
export const theNodes = (n: number, noun = 'node') => `the ${n === 1 ? `one ${noun}` : count(n, noun)}`;

export const sentence = (clause: string) =>
  `${clause.charAt(0).toUpperCase()}${clause.slice(1)}${/[.…]$/.test(clause) ? '' : '.'}`;
