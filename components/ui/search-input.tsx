import { Search } from 'lucide-react';
import { useRef } from 'react';
import { Kbd } from './badge';
import { useKeys } from './use-keys';

interface SearchInputProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** Moves the focus to the results. */
  onLeave: () => void;
  className: string;
}

export function SearchInput({ label, value, onChange, onLeave, className }: SearchInputProps) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({
    '/': () => {
      input.current?.focus();
      input.current?.select();
    },
  });
  return (
    <div className={`relative flex w-56 shrink-0 items-center 2xl:w-72 ${className}`}>
      <Search aria-hidden className="pointer-events-none absolute left-2 size-3.5 text-faint" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
          event.preventDefault();
          event.currentTarget.blur();
          onLeave();
        }}
        className="field peer w-full pl-7"
      />
      <span
        aria-hidden
        className="pointer-events-none absolute right-1.5 hidden sm:peer-[:placeholder-shown:not(:focus)]:flex"
      >
        <Kbd>/</Kbd>
      </span>
    </div>
  );
}
