import { clsx } from 'clsx';
import { type State, STATE_INFO, STATES } from '@/model/verdict/states';
import { formatCount } from './format';

/** As a text colour; fill a shape with `bg-current` or `fill-current`. */
export const STATE_COLOUR: Record<State, string> = {
  stuck: 'text-stuck',
  held: 'text-held',
  waiting: 'text-waiting',
  running: 'text-running',
  failed: 'text-failed',
  succeeded: 'text-succeeded',
};

/** Six different outlines, so that states read in greyscale. */
const SHAPES: Record<State, { d: string; solid?: true }> = {
  stuck: {
    d: 'M4.5 1h5L13 4.5v5L9.5 13h-5L1 9.5v-5zM6.2 3.6v4.2h1.6V3.6zM6.2 8.9v1.6h1.6V8.9z',
    solid: true,
  },
  held: { d: 'M3 2.25h2.9v9.5H3zM8.1 2.25H11v9.5H8.1z', solid: true },
  waiting: { d: 'M7 1.75a5.25 5.25 0 1 0 0 10.5 5.25 5.25 0 0 0 0-10.5zM7 4.25V7l1.9 1.2' },
  running: { d: 'M3.25 1.75 12 7l-8.75 5.25z', solid: true },
  failed: { d: 'm3.25 3.25 7.5 7.5m0-7.5-7.5 7.5' },
  succeeded: { d: 'm2.5 7.5 3 3 6-7' },
};

export function StateIcon({ state }: { state: State }) {
  const { d, solid } = SHAPES[state];
  return (
    <svg aria-hidden viewBox="0 0 14 14" className={clsx('size-3.5 shrink-0', STATE_COLOUR[state])}>
      {solid ? (
        <path d={d} fill="currentColor" fillRule="evenodd" />
      ) : (
        <path
          d={d}
          fill="none"
          stroke="currentColor"
          strokeWidth={1.5}
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      )}
    </svg>
  );
}

export function StateLabel({ state }: { state: State }) {
  return (
    <span className={clsx('inline-flex items-center gap-1.5 font-medium', STATE_COLOUR[state])}>
      <StateIcon state={state} />
      {STATE_INFO[state].label}
    </span>
  );
}

/** An icon and a number for each state that has any. */
export function StateCounts({ states }: { states: Partial<Record<State, number>> }) {
  return (
    <span className="inline-flex flex-wrap items-center gap-x-3 tabular-nums">
      {STATES.filter((state) => states[state]).map((state) => (
        <span key={state} title={STATE_INFO[state].label} className="relative inline-flex items-center gap-1">
          <StateIcon state={state} />
          {formatCount(states[state] ?? 0)}
          <span className="sr-only"> {STATE_INFO[state].label}</span>
        </span>
      ))}
    </span>
  );
}
