import { clsx } from 'clsx';
import { Info, type LucideIcon, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge';

const TONES: Record<Tone, { icon: LucideIcon; surface: string; ink: string }> = {
  neutral: { icon: Info, surface: 'bg-surface', ink: 'text-faint' },
  warning: { icon: TriangleAlert, surface: 'border-held/25 bg-held-soft', ink: 'text-held' },
  danger: { icon: OctagonAlert, surface: 'border-stuck/25 bg-stuck-soft', ink: 'text-stuck' },
};

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  /** Spans the page, in place of a rounded box. */
  banner?: boolean;
  title?: ReactNode;
  children?: ReactNode;
  action?: ReactNode;
}

export function Notice({ tone = 'neutral', icon, banner, title, children, action }: Props) {
  const { surface, ink } = TONES[tone];
  const Icon = icon ?? TONES[tone].icon;
  return (
    <div
      className={clsx(
        'flex shrink-0 items-start gap-2 py-1.5',
        surface,
        banner ? 'border-b px-4' : 'rounded-md border px-2.5',
      )}
    >
      <Icon aria-hidden className={clsx('mt-0.75 size-3.5 shrink-0', ink)} />
      <div className="min-w-0 flex-1 wrap-anywhere text-muted">
        {title && <strong className="font-medium text-fg">{title} </strong>}
        {children}
      </div>
      {action && <div className="-my-0.5 flex shrink-0 gap-2">{action}</div>}
    </div>
  );
}
