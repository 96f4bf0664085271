import { Search } from 'lucide-react';
import { memo, useRef } from 'react';
import { Kbd } from '../ui/badge';
import { useKeys } from '../ui/use-keys';
import type { TableView } from './use-table-view';

export const SearchBox = memo(function SearchBox({
  view,
  onLeave,
}: {
  view: TableView;
  onLeave: () => void;
}) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({
    '/': () => {
      input.current?.focus();
      input.current?.select();
    },
  });
  return (
    <div className="relative mr-1 flex w-56 shrink-0 items-center max-md:w-full 2xl:w-72">
      <Search aria-hidden className="pointer-events-none absolute left-2 size-3.5 text-faint" />
      <input
        ref={input}
        type="search"
        aria-label="Search jobs"
        placeholder="Search jobs"
        maxLength={500}
        spellCheck={false}
        value={view.params.q ?? ''}
        onChange={(event) => view.change({ q: event.target.value || null }, { history: 'replace' })}
        onKeyDown={(event) => {
          if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
          event.preventDefault();
          onLeave();
        }}
        className="field peer w-full pl-7"
      />
      <span
        aria-hidden
        className="pointer-events-none absolute right-1.5 hidden sm:peer-[:placeholder-shown:not(:focus)]:flex"
      >
        <Kbd>/</Kbd>
      </span>
    </div>
  );
});
