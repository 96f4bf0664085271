import type { Capacity } from '@/model/api/nodes';
import { isAccelerator } from '@/model/nodes/amounts';
import { humanQuantity } from '@/model/quantity';
import { Dash } from '../board/line';
import { Td, Th } from '../ui/table';

/** What is free, over a bar of what is used. What lies unused on nodes that take no Pods is hatched. */
function Meter({ resource, of, unit = '' }: { resource: string; of: Capacity; unit?: string }) {
  const allocatable = of.allocatable[resource];
  const [used, free] = [of.used?.[resource], of.free?.[resource]];
  if (allocatable === undefined) return <Dash />;
  const show = (quantity: string) => humanQuantity(resource, quantity);
  if (used === undefined || free === undefined)
    return <div title={resource} className="text-xs tabular-nums">{`${show(allocatable)} ${unit}`}</div>;
  const description = `${resource}: ${show(used)} used, ${show(free)} free, ${show(allocatable)} allocatable`;
  const share = (amount: number) => `${(100 * Math.max(amount, 0)) / Number(allocatable)}%`;
  return (
    <div title={description} className="relative py-0.5">
      <span className="sr-only">{description}</span>
      <div
        aria-hidden
        className="mb-0.5 flex justify-between gap-1.5 text-xs whitespace-nowrap text-faint tabular-nums"
      >
        <span>
          <span className="text-fg">{show(free)}</span> free
        </span>
        <span className="truncate">
          of {show(allocatable)} {unit}
        </span>
      </div>
      <div aria-hidden className="flex h-1.5 bg-line forced-color-adjust-none">
        <span className="bg-muted" style={{ width: share(Number(used)) }} />
        <span
          className="bg-[repeating-linear-gradient(135deg,var(--color-held)_0_1.5px,transparent_1.5px_3.5px)]"
          style={{ width: share(Number(allocatable) - Number(used) - Number(free)) }}
        />
      </div>
    </div>
  );
}

/** Columns that a narrow page does without. */
export const MEDIUM = '@max-2xl:hidden';
export const WIDE = '@max-5xl:hidden';

export function CapacityHead() {
  return (
    <>
      <Th className="w-28 @2xl:w-36">Accelerators</Th>
      <Th className={`w-32 ${MEDIUM}`}>CPU</Th>
      <Th className="w-44 @max-4xl:hidden">Memory</Th>
    </>
  );
}

export function CapacityCells({ of }: { of: Capacity }) {
  const accelerators = Object.keys(of.allocatable).filter(isAccelerator);
  return (
    <>
      <Td>
        {accelerators.length === 0 && <Dash />}
        {accelerators.map((resource) => (
          <Meter key={resource} resource={resource} of={of} unit={resource.replace(/^.*\//, '')} />
        ))}
      </Td>
      <Td className={MEDIUM}>
        <Meter resource="cpu" of={of} />
      </Td>
      <Td className="@max-4xl:hidden">
        <Meter resource="memory" of={of} />
      </Td>
    </>
  );
}
