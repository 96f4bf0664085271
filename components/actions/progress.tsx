import { formatCount } from '../ui/format';

export function Progress({ label, done, total }: { label: string; done: number; total: number }) {
  return (
    <label className="flex flex-col gap-1.5 text-muted tabular-nums">
      {total > 1 ? `${label} ${formatCount(done)} of ${formatCount(total)}` : label}
      <progress
        value={done}
        max={total}
        className="h-1 w-full appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-accent-solid [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-accent-solid"
      />
    </label>
  );
}
