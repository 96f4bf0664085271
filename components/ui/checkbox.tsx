import type { ComponentProps } from 'react';

/** Native, because the table draws one per row. */
export function Checkbox({ mixed = false, ...props }: { mixed?: boolean } & ComponentProps<'input'>) {
  return (
    <input
      type="checkbox"
      ref={(input) => {
        if (input) input.indeterminate = mixed;
      }}
      className="checkbox"
      {...props}
    />
  );
}
