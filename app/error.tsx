'use client';

import { TriangleAlert } from 'lucide-react';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/empty-state';
import { firstLine } from '@/model/errors';

export default function PageError({ error }: { error: Error }) {
  return (
    <EmptyState
      icon={TriangleAlert}
      title="This page could not be drawn"
      action={<Button onClick={() => location.reload()}>Reload the page</Button>}
    >
      {firstLine(error)}
    </EmptyState>
  );
}
