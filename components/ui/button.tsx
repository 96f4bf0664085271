import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

const VARIANTS = {
  default: 'border-line-strong bg-raised text-fg hover:bg-hover',
  primary: 'border-transparent bg-accent-solid text-white hover:brightness-95 focus-visible:outline-offset-1',
  danger: 'border-transparent bg-danger-solid text-white hover:brightness-95 focus-visible:outline-offset-1',
  ghost: 'border-transparent text-muted hover:bg-hover hover:text-fg data-popup-open:bg-hover',
};
const SIZES = {
  md: 'h-7 gap-1.5 px-2.5 text-sm',
  sm: 'h-6 gap-1 px-2 text-xs',
  icon: 'size-7',
  'icon-sm': 'size-6',
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** For links that look like buttons. */
export const buttonClass = ({ variant = 'default', size = 'md' }: Look = {}) =>
  clsx(
    'inline-flex shrink-0 items-center justify-center rounded-md border font-medium whitespace-nowrap select-none',
    'disabled:pointer-events-none disabled:opacity-45 [&_svg]:size-3.5 [&_svg]:shrink-0',
    VARIANTS[variant],
    SIZES[size],
  );

export function Button({ variant, size, className, ...props }: Look & ComponentProps<'button'>) {
  return <button type="button" className={clsx(buttonClass({ variant, size }), className)} {...props} />;
}

type IconButtonProps = { icon: LucideIcon; label: string; small?: boolean } & ComponentProps<'button'>;

export function IconButton({ icon: Icon, label, small, ...props }: IconButtonProps) {
  return (
    <Button variant="ghost" size={small ? 'icon-sm' : 'icon'} aria-label={label} title={label} {...props}>
      <Icon aria-hidden />
    </Button>
  );
}
