import { createContext, use } from 'react';
import { withBase } from '../live/urls';
import { Name } from '../ui/name';

/** Opens a queue's sheet, and leaves the rest of the URL as it is. */
export const OpenQueue = createContext<(id: string) => void>(() => {});

export function QueueLink({ id, isLine, className }: { id: string; isLine?: boolean; className?: string }) {
  const open = use(OpenQueue);
  return (
    <a
      href={withBase(`/queues?queue=${encodeURIComponent(id)}`)}
      aria-label={id}
      data-line={isLine ? id : undefined}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        open(id);
      }}
      className="inline-flex h-6 max-w-full min-w-0 items-center rounded-xs hover:underline"
    >
      <Name className={className}>{id}</Name>
    </a>
  );
}
