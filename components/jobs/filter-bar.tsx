import { X } from 'lucide-react';
import { memo } from 'react';
import type { Facets } from '@/model/api/jobs';
import { Button } from '../ui/button';
import { formatTime } from '../ui/format';
import { Menu, MenuChoice } from '../ui/menu';
import { AGE_FILTERS, AGES } from './age-filter';
import { FACET_LABELS, FacetFilter } from './facet-filter';
import { FilterButton } from './filter-button';
import { NO_FILTER, type TableView } from './use-table-view';

const AGE_OPTIONS = [
  { value: null, label: 'Any age' },
  ...AGE_FILTERS.map((value) => ({ value, label: AGES[value].label })),
];

/** Filters that only links set. */
const LINKED = [
  { key: 'holder', label: 'Holder', show: String },
  { key: 'idle', label: 'Quota', show: (idle: string) => (idle === 'true' ? 'Idle' : 'Not idle') },
  { key: 'createdAfter', label: 'Created after', show: formatTime },
  { key: 'createdBefore', label: 'Created before', show: formatTime },
] as const;

const OtherFilters = memo(function OtherFilters({ view }: { view: TableView }) {
  return (
    <>
      <Menu trigger={<FilterButton label="Age" value={view.age && AGES[view.age].label} />}>
        <MenuChoice value={view.age} options={AGE_OPTIONS} onChange={(age) => view.change({ age })} />
      </Menu>
      {LINKED.map(({ key, label, show }) => {
        const value = view.params[key];
        return (
          value && (
            <FilterButton
              key={key}
              label={label}
              value={show(value)}
              icon={X}
              title="Remove this filter"
              onClick={() => view.change({ [key]: null })}
            />
          )
        );
      })}
      {view.isFiltered && (
        <Button
          variant="ghost"
          className="px-2! font-normal text-accent!"
          onClick={() => view.change(NO_FILTER)}
        >
          Clear
        </Button>
      )}
    </>
  );
});

export function FilterBar({ view, facets }: { view: TableView; facets: Facets | undefined }) {
  return (
    <fieldset
      aria-label="Filters"
      className="flex min-w-0 flex-1 gap-0.5 max-lg:overflow-x-auto lg:flex-wrap"
    >
      {(Object.keys(FACET_LABELS) as (keyof typeof FACET_LABELS)[]).map((facet) => (
        <FacetFilter key={facet} facet={facet} counts={facets?.[facet]} view={view} />
      ))}
      <OtherFilters view={view} />
    </fieldset>
  );
}
