'use client';

import { useLive } from '../live/hooks';
import { formatDuration, formatTime } from './format';

/** How long ago, by the server's clock, with the exact time on hover. With `ago`: "5m ago", or "in 5m". */
export function Age({ since, ago = false }: { since: string | null; ago?: boolean }) {
  const text = useLive((client) => {
    const elapsed = (client.now() ?? NaN) - Date.parse(since ?? '');
    if (Number.isNaN(elapsed)) return undefined;
    if (!ago) return formatDuration(elapsed);
    return elapsed < -1000 ? `in ${formatDuration(-elapsed)}` : `${formatDuration(elapsed)} ago`;
  });
  if (!since || !text) return <span className="text-faint">–</span>;
  return (
    <time dateTime={since} title={formatTime(since)} className="whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}
