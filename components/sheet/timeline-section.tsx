import type { Phase, Timeline } from '@/model/api/detail';
import { useLive } from '../live/hooks';
import { Age } from '../ui/age';
import { formatDuration, formatTime } from '../ui/format';
import { Section } from '../ui/page';

/** Colours are those of the state that a phase belongs to; patterns tell its phases apart. */
const HATCH = 'bg-current/35 bg-[repeating-linear-gradient(90deg,currentColor_0_1px,transparent_1px_4px)]';
const LOOKS: Record<Phase, { label: string; fill: string }> = {
  held: { label: 'Held', fill: 'bg-held' },
  queued: { label: 'Queued', fill: 'bg-waiting' },
  checks: { label: 'In checks', fill: `text-waiting ${HATCH}` },
  gated: { label: 'Gated', fill: `text-held ${HATCH}` },
  scheduling: { label: 'Scheduling', fill: 'bg-waiting/40' },
  starting: { label: 'Starting', fill: `text-running ${HATCH}` },
  running: { label: 'Running', fill: 'bg-running' },
  unknown: { label: 'Unknown', fill: 'border border-dashed border-faint' },
};

export function TimelineSection({ timeline: { segments, evictions } }: { timeline: Timeline }) {
  const now = useLive((client) => Math.floor((client.now() ?? 0) / 1000) * 1000) ?? 0;
  const spans = segments.map((segment) => ({
    ...segment,
    ms: Math.max(0, (segment.to ? Date.parse(segment.to) : now) - Date.parse(segment.from)),
  }));
  if (spans.length === 0) return null;
  const totals = new Map<Phase, number>();
  for (const { phase, ms } of spans) totals.set(phase, (totals.get(phase) ?? 0) + ms);
  return (
    <Section
      level={3}
      title="Where the time went"
      aside={
        <span className="tabular-nums">{formatDuration(spans.reduce((sum, { ms }) => sum + ms, 0))}</span>
      }
    >
      <div aria-hidden className="flex h-1.5 gap-0.5 overflow-hidden">
        {spans.map(({ phase, from, ms }, index) => (
          <span
            key={index}
            title={`${LOOKS[phase].label} for ${formatDuration(ms)}, from ${formatTime(from)}`}
            style={{ flexGrow: ms + 1 }}
            className={`min-w-1 basis-0 rounded-xs ${LOOKS[phase].fill}`}
          />
        ))}
      </div>
      <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {[...totals].map(([phase, ms]) => (
          <li key={phase} className="flex items-center gap-1.5 text-muted">
            <span className={`size-2.5 rounded-xs ${LOOKS[phase].fill}`} />
            {LOOKS[phase].label} <span className="text-fg tabular-nums">{formatDuration(ms)}</span>
          </li>
        ))}
      </ul>
      {evictions.map(({ at, reason }) => (
        <p key={at + reason} className="text-xs text-muted">
          Evicted <Age since={at} ago />: {reason}
        </p>
      ))}
    </Section>
  );
}
