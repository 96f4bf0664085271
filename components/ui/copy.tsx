'use client';

import { Copy } from 'lucide-react';
import type { ComponentProps } from 'react';
import { toast } from 'sonner';
import { IconButton } from './button';

/** `what` completes "Copied …". */
export async function copyText(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`, { id: 'copy' });
  } catch {
    toast.error('The browser refused the clipboard. It needs HTTPS or localhost.', { id: 'copy' });
  }
}

export function CopyButton({
  text,
  what,
  ...props
}: { text: string; what: string } & ComponentProps<'button'>) {
  return (
    <IconButton
      small
      icon={Copy}
      label={`Copy ${what}`}
      onClick={() => void copyText(text, what)}
      {...props}
    />
  );
}

/** Wraps, so that all of it can be read before it is copied. */
export function CodeBlock({ text, what }: { text: string; what: string }) {
  return (
    <div className="flex items-start gap-1 rounded-md border bg-surface py-1 pr-1 pl-2.5">
      <pre className="identifier min-w-0 flex-1 py-1 leading-4.5 wrap-anywhere whitespace-pre-wrap">
        {text}
      </pre>
      <CopyButton text={text} what={what} />
    </div>
  );
}
