import { clsx } from 'clsx';
import type { ComponentProps } from 'react';

/** Fixed layout, so that updates move nothing: give each `Th` but one a width. */
export function Table({ className, ...props }: ComponentProps<'table'>) {
  return (
    <table className={clsx('w-full table-fixed border-separate border-spacing-0', className)} {...props} />
  );
}

const cell = (numeric: boolean | undefined) =>
  clsx('h-8 border-b px-2 first:pl-4 last:pr-4', numeric ? 'text-right tabular-nums' : 'text-left');

export function Th({ numeric, className, ...props }: { numeric?: boolean } & ComponentProps<'th'>) {
  const look = 'sticky top-0 z-1 bg-surface text-xs font-medium whitespace-nowrap text-faint';
  return <th scope="col" className={clsx(cell(numeric), look, className)} {...props} />;
}

export function Td({ numeric, className, ...props }: { numeric?: boolean } & ComponentProps<'td'>) {
  return <td className={clsx(cell(numeric), className)} {...props} />;
}
