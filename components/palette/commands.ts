import { GROUPINGS } from '@/model/api/overview';
import { STATE_INFO, STATES } from '@/model/verdict/states';
import { jobsHref } from '../live/urls';
import { PAGES } from '../ui/pages';

export type Command = { group: string; label: string } & ({ href: string } | { run: () => void });

export const BUILT_IN_COMMANDS: Command[] = [
  ...PAGES.map(({ href, label }) => ({ group: 'Page', label: `Go to ${label}`, href })),
  ...STATES.map((state) => ({
    group: 'Filter',
    label: `Show ${STATE_INFO[state].label.toLowerCase()} jobs`,
    href: jobsHref({ state: [state] }),
  })),
  { group: 'Filter', label: 'Show jobs that keep quota idle', href: jobsHref({ wasted: true }) },
  ...GROUPINGS.map((by) => ({ group: 'Group', label: `Group jobs by ${by}`, href: `/?by=${by}` })),
];

export function matching(commands: readonly Command[], search: string): Command[] {
  const words = search.toLowerCase().split(/\s+/);
  return commands.filter(({ group, label }) =>
    words.every((word) => `${group} ${label}`.toLowerCase().includes(word)),
  );
}
