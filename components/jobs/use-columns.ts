import { useMemo } from 'react';
import { DEFAULT_COLUMNS } from './columns';
import { store, useStored } from './use-stored';
import type { TableView } from './use-table-view';

const KEY = 'gatehouse.columns';

/** The URL's columns, else the last chosen in this browser. */
export function useColumns(view: TableView) {
  const stored = useStored(KEY);
  const text = view.params.columns ?? stored;
  const ids = useMemo(() => text?.split(',') ?? DEFAULT_COLUMNS, [text]);
  function choose(chosen: string[] | null) {
    const columns = chosen && (chosen.join(',') || 'none');
    view.change({ columns }, { history: 'replace' });
    store(KEY, columns);
  }
  return { ids, choose };
}
