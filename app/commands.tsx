'use client';

import { useSavedViews } from '@/components/jobs/saved-views';
import { PaletteButton } from '@/components/palette/palette-button';

export function Commands() {
  const { views } = useSavedViews();
  return (
    <PaletteButton
      commands={views.map(({ name, search }) => ({ group: 'Saved view', label: name, href: `/?${search}` }))}
    />
  );
}
