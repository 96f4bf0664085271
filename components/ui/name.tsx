import { clsx } from 'clsx';

const TAIL = 8;

/** An identifier that shortens in the middle, since the suffix tells names apart. */
export function Name({ children: name, className }: { children: string; className?: string }) {
  const cut = name.length > 2 * TAIL ? name.length - TAIL : name.length;
  return (
    <span
      title={name}
      className={clsx('identifier inline-flex max-w-full min-w-0 whitespace-pre', className)}
    >
      <span className="overflow-hidden text-ellipsis">{name.slice(0, cut)}</span>
      {name.slice(cut)}
    </span>
  );
}
