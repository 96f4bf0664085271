/** What to tell the user about a kind that a live source cannot read. */
import type { Gap } from '@/model/api/stream';
import type { KindWatch } from './kind-watch';

const labelOf = (kind: string) => kind.split('.')[0] ?? kind;

export const unservedOwner = (kind: string): Gap => ({
  kind: labelOf(kind),
  cause: 'absent',
  message: `Workloads name ${kind} as their owner, but the cluster serves no such namespaced kind.`,
});

export function unreadKind(kind: string, watches: readonly KindWatch[]): Gap | undefined {
  const unread = watches.filter(({ listed, failure }) => !listed && failure);
  const [first] = unread;
  if (!first?.failure) return undefined;
  const label = labelOf(kind);
  const where = first.namespace ? ` in ${unread.length} of its namespaces` : '';
  const hint =
    kind === 'Job' && !first.namespace
      ? ' With rights in a few namespaces only, name them with --namespaces.'
      : '';
  const why = {
    forbidden: `may not list ${label}s${where}.${hint}`,
    absent: `finds no ${label} kind in the cluster.`,
    failing: `keeps failing to list ${label}s${where}.`,
  };
  return { kind: label, cause: first.failure.cause, message: `Gatehouse ${why[first.failure.cause]}` };
}
