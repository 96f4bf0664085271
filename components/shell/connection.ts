import type { Status } from '@/model/api/stream';
import type { Link } from '../live/stream-client';

export type Connection =
  | { state: 'connecting' | 'live' | 'snapshot' | 'signed-out' }
  | { state: 'loading' | 'unreachable'; problem: string | null }
  | { state: 'stale'; since: string | null; problem: string | null };

/** One answer from two links: the browser's to the server, and the server's to the cluster. */
export function connectionOf(link: Link | undefined, status: Status | undefined): Connection {
  if (link?.state === 'signed-out') return { state: 'signed-out' };
  if (link?.state === 'broken') {
    if (!status) return { state: 'unreachable', problem: link.problem };
    return { state: 'stale', since: status.staleSince ?? link.since, problem: link.problem };
  }
  if (status?.state === 'stale') return { state: 'stale', since: status.staleSince, problem: status.problem };
  if (status?.state === 'loading') return { state: 'loading', problem: status.problem };
  if (status?.state === 'snapshot') return { state: 'snapshot' };
  return { state: status && link?.state === 'live' ? 'live' : 'connecting' };
}
