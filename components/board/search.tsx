import { SearchX } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { SearchInput } from '../ui/search-input';
import { focusLine } from './line-focus';

export const useSearch = () => useQueryState('q', parseAsString.withDefault(''));

export function SearchField({ label }: { label: string }) {
  const [search, setSearch] = useSearch();
  return (
    <SearchInput
      label={label}
      value={search}
      onChange={(text) => void setSearch(text)}
      onLeave={() => focusLine(1)}
      className="max-sm:mt-1.5 max-sm:w-full"
    />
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
