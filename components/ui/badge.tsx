import { clsx } from 'clsx';
import type { ComponentProps } from 'react';

const TONES = {
  neutral: 'border-line-strong text-muted',
  warning: 'border-held/30 bg-held-soft text-held',
  danger: 'border-stuck/30 bg-stuck-soft text-stuck',
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = 'neutral', className, ...props }: { tone?: Tone } & ComponentProps<'span'>) {
  return (
    <span
      className={clsx(
        'inline-flex h-4.5 shrink-0 items-center gap-1 rounded-sm border px-1.5 font-sans text-[11px] font-medium whitespace-nowrap [&_svg]:size-3',
        TONES[tone],
        className,
      )}
      {...props}
    />
  );
}

export function Kbd({ children }: { children: string }) {
  return (
    <kbd className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded-sm border border-line-strong px-1 font-sans text-[11px] text-faint">
      {children}
    </kbd>
  );
}
