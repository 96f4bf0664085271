import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';

const INK = { warning: 'text-held', danger: 'text-stuck' };

interface Props {
  tone: keyof typeof INK;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

/** What is wrong with the line above. It covers that line's divider, so that the two read as one. */
export function Finding({ tone, title, action, children }: Props) {
  return (
    <div className="-mt-px flex items-start gap-1.5 border-b bg-canvas px-4 pt-1.5 pb-2.5">
      <CornerDownRight aria-hidden className={`mt-0.75 size-3.5 shrink-0 ${INK[tone]}`} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-3 gap-y-1.5">
        <div className="min-w-0 wrap-anywhere text-muted">
          <strong className={`font-medium ${INK[tone]}`}>{title}</strong> {children}
        </div>
        {action && <div className="-my-0.5">{action}</div>}
      </div>
    </div>
  );
}
