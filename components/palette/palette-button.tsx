import { Command as CommandIcon } from 'lucide-react';
import { Suspense, useEffect, useState } from 'react';
import { IconButton } from '../ui/button';
import { lazyPart } from '../ui/lazy-part';
import { useKeys } from '../ui/use-keys';
import type { Command } from './commands';

const Palette = lazyPart(() => import('./palette'));
const KeyHelp = lazyPart(() => import('./key-help'));

/** `commands` are offered beside the built-in ones. */
export function PaletteButton({ commands }: { commands: readonly Command[] }) {
  const [open, setOpen] = useState<'palette' | 'keys' | null>(null);
  const close = () => setOpen(null);
  const showKeys = () => setOpen('keys');
  useKeys({ '?': showKeys });
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen('palette');
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <>
      <IconButton
        icon={CommandIcon}
        label="Commands (Ctrl K)"
        className="max-sm:hidden"
        onClick={() => setOpen('palette')}
      />
      <Suspense>
        {open === 'palette' && (
          <Palette
            commands={[...commands, { group: 'Help', label: 'List the keys', run: showKeys }]}
            onClose={close}
          />
        )}
        {open === 'keys' && <KeyHelp onClose={close} />}
      </Suspense>
    </>
  );
}
