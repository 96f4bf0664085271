/** Worst first, which is also the table's default order. */
export const STATES = ['stuck', 'held', 'waiting', 'running', 'failed', 'succeeded'] as const;

export type State = (typeof STATES)[number];

export const STATE_INFO: Record<State, { label: string; meaning: string }> = {
  stuck: { label: 'Stuck', meaning: 'Nobody chose it, and it will not clear' },
  held: { label: 'Held', meaning: 'Someone chose it' },
  waiting: { label: 'Waiting', meaning: 'It clears by itself' },
  running: { label: 'Running', meaning: 'Its Pods run' },
  failed: { label: 'Failed', meaning: 'It finished without success' },
  succeeded: { label: 'Succeeded', meaning: 'It finished' },
};

export const isFinished = (state: State) => state === 'failed' || state === 'succeeded';
