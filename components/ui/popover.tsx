'use client';

import { Popover as Base } from '@base-ui/react/popover';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  label: string;
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Popover({ label, trigger, align = 'start', children }: Props) {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner sideOffset={4} align={align} className="z-30">
          <Base.Popup
            aria-label={label}
            className="floating flex max-h-(--available-height) max-w-(--available-width) flex-col overflow-hidden"
          >
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export const PopoverClose = Base.Close;
