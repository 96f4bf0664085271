import { CopyButton } from './copy';

/** Beside the table, or in its place on a narrow screen. */
export const SHEET_LAYOUT =
  'flex min-w-0 flex-col bg-canvas outline-none max-lg:flex-1 lg:w-lg lg:shrink-0 lg:border-l 2xl:w-xl';

export function SheetTitle({ name }: { name: string }) {
  return (
    <div className="flex items-start gap-1">
      <h2 className="min-w-0 py-px font-mono text-base font-semibold wrap-anywhere">{name}</h2>
      <CopyButton text={name} what="the name" />
    </div>
  );
}
