'use client';

import { Camera, Eye, ShieldOff, WifiOff } from 'lucide-react';
import { isUnlisted, useLink, useLive, useStatus } from '../live/hooks';
import { useStreamClient } from '../live/live-provider';
import { Age } from '../ui/age';
import { Button } from '../ui/button';
import { formatTime } from '../ui/format';
import { Notice } from '../ui/notice';
import { connectionOf } from './connection';
import { SessionEnded } from './session-ended';

function SnapshotBanner() {
  const time = useLive((client) => client.now());
  return (
    <Notice banner icon={Camera} title="Snapshot.">
      This is the cluster as it was{time !== undefined && ` on ${formatTime(time)}`}. Nothing updates, and
      actions are off.
    </Notice>
  );
}

function ConnectionBanner() {
  const client = useStreamClient();
  const link = useLink();
  const connection = connectionOf(link, useStatus());
  const retry = link?.state === 'broken' && (
    <Button size="sm" onClick={client.reconnect}>
      Retry now
    </Button>
  );
  switch (connection.state) {
    case 'signed-out':
      return <SessionEnded />;
    case 'snapshot':
      return <SnapshotBanner />;
    case 'stale':
      return (
        <Notice banner tone="warning" icon={WifiOff} title="Stale." action={retry}>
          {connection.since && (
            <>
              Showing the cluster as of {formatTime(connection.since)}, <Age since={connection.since} ago />
              .{' '}
            </>
          )}
          {connection.problem} Reconnecting.
        </Notice>
      );
    case 'unreachable':
      return (
        <Notice banner tone="danger" icon={WifiOff} title="No data." action={retry}>
          {connection.problem} Trying again.
        </Notice>
      );
    case 'loading':
      return (
        connection.problem && (
          <Notice banner tone="warning" title="The cluster has not been read yet.">
            {connection.problem} Trying again.
          </Notice>
        )
      );
    default:
      return null;
  }
}

export function Banners() {
  const status = useStatus();
  // A cluster without Kueue is ordinary, and the connection's details say so.
  const gaps = status?.gaps.filter((gap) => gap.cause !== 'absent' || status.kueue) ?? [];
  return (
    <>
      <ConnectionBanner />
      {status?.access === 'none' && (
        <Notice banner tone="warning" icon={ShieldOff} title="Access denied.">
          {status.user ?? 'This user'} may not list jobs in any namespace.
        </Notice>
      )}
      {status && isUnlisted(status) && status.access !== 'none' && (
        <Notice banner icon={Eye} title="No actions, logs, Events or YAML.">
          Gatehouse may not act as {status.user} or any of their groups. An administrator can list them in the
          chart’s auth.onlyUsers or auth.onlyGroups.
        </Notice>
      )}
      {gaps.length > 0 && (
        <Notice
          banner
          tone={
            gaps.some((gap) => gap.cause === 'failing' || gap.cause === 'forbidden') ? 'warning' : 'neutral'
          }
        >
          <details>
            <summary>
              <strong className="font-medium text-fg">Not everything can be seen.</strong> Verdicts leave out:{' '}
              {[...new Set(gaps.map((gap) => gap.kind))].join(', ')}.
            </summary>
            <ul className="mt-1 pl-3.5">
              {gaps.map((gap) => (
                <li key={gap.kind + gap.message}>{gap.message}</li>
              ))}
            </ul>
          </details>
        </Notice>
      )}
    </>
  );
}
