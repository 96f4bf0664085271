import { Search, SearchX } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { useRef } from 'react';
import { Kbd } from '../ui/badge';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { useKeys } from '../ui/use-keys';
import { focusLine } from './line-focus';

export const useSearch = () => useQueryState('q', parseAsString.withDefault(''));

export function SearchField({ label }: { label: string }) {
  const [search, setSearch] = useSearch();
  const input = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => input.current?.focus() });
  return (
    <div className="relative flex w-56 shrink-0 items-center max-sm:mt-1.5 max-sm:w-full 2xl:w-72">
      <Search aria-hidden className="pointer-events-none absolute left-2 size-3.5 text-faint" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={search}
        onChange={(event) => void setSearch(event.target.value)}
        onKeyDown={(event) => {
          if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
          event.preventDefault();
          event.currentTarget.blur();
          focusLine(1);
        }}
        className="field peer w-full pl-7"
      />
      <span
        aria-hidden
        className="pointer-events-none absolute right-1.5 hidden peer-placeholder-shown:flex peer-focus:hidden"
      >
        <Kbd>/</Kbd>
      </span>
    </div>
  );
}

export function NoMatch({ noun }: { noun: string }) {
  const [, setSearch] = useSearch();
  return (
    <EmptyState
      icon={SearchX}
      title={`No ${noun} matches`}
      action={<Button onClick={() => void setSearch(null)}>Clear search</Button>}
    />
  );
}
