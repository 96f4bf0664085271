import { Fragment, type ReactNode, useState } from 'react';
import { Button } from '../ui/button';
import { formatCount, plural } from '../ui/format';
import { SkeletonRows } from '../ui/skeleton';
import { Table } from '../ui/table';
import { PendingChanges, useSteadyRows } from '../ui/use-steady-rows';

const PAGE_LINES = 250;

interface Props<T> {
  label: string;
  /** The `Th`s. */
  head: ReactNode;
  /** `undefined` while loading. */
  lines: readonly T[] | undefined;
  /** Changes when the user asks for other lines, which then show at once. */
  viewKey: string;
  empty: ReactNode;
  /** Returns a `tr`. Pass `departed` on to `Line`. */
  children: (line: T, departed: boolean) => ReactNode;
}

/** While the pointer or the keyboard is in it, cells update in place and lines keep their places. */
export function SteadyTable<T extends { uid: string }>({
  label,
  head,
  lines,
  viewKey,
  empty,
  children,
}: Props<T>) {
  const [hasPointer, setHasPointer] = useState(false);
  const [focused, setFocused] = useState<Element | null>(null);
  const [limit, setLimit] = useState(PAGE_LINES);
  // A button that is removed while it has the focus reports no blur.
  const isEngaged = hasPointer || focused?.isConnected === true;

  const { rows, pending, catchUp } = useSteadyRows(lines, viewKey, isEngaged);

  return (
    <>
      <Table
        aria-label={label}
        onPointerEnter={() => setHasPointer(true)}
        onPointerLeave={() => setHasPointer(false)}
        onFocus={({ target }) => setFocused(target.matches(':focus-visible') ? target : null)}
        onBlur={() => setFocused(null)}
        className="[&_[data-line]]:scroll-mt-12"
      >
        <thead>
          <tr>{head}</tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map(({ row, departed }) => (
            <Fragment key={row.uid}>{children(row, departed)}</Fragment>
          ))}
        </tbody>
      </Table>
      {!lines && <SkeletonRows rows={5} />}
      {lines && rows.length === 0 && empty}
      {rows.length > limit && (
        <p className="flex items-center gap-3 px-4 py-2 text-faint">
          {formatCount(limit)} of {plural(rows.length, 'line')}
          <Button size="sm" onClick={() => setLimit(limit + PAGE_LINES)}>
            Show more
          </Button>
        </p>
      )}
      {pending > 0 && (
        <div className="sticky bottom-12 z-2 flex h-0 justify-center">
          <PendingChanges count={pending} onShow={catchUp} className="mt-2" />
        </div>
      )}
    </>
  );
}
