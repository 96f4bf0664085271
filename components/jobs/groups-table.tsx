import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { ACTION_INFO } from '@/model/api/actions';
import type { Group, Grouping } from '@/model/api/overview';
import { REASONS } from '@/model/verdict/reasons';
import { useActionFlow } from '../actions/action-flow';
import { BulkMenu } from '../actions/bulk-menu';
import { useCanAct, useGroups } from '../live/hooks';
import { Age } from '../ui/age';
import { Button, IconButton } from '../ui/button';
import { formatCount } from '../ui/format';
import { SkeletonRows } from '../ui/skeleton';
import { StateCounts } from '../ui/state';
import { Table, Td, Th } from '../ui/table';
import { IdentifierCell } from './cells';
import { replacingFilter, type TableView } from './use-table-view';

function GroupActions({ group }: { group: Group }) {
  const flow = useActionFlow();
  const { filter, gates } = group;
  const action = group.reason && REASONS[group.reason].actions[0];
  const gate = action === 'release-gate' && gates.length === 1 ? gates[0] : undefined;
  return (
    <div className="flex justify-end gap-1">
      {action && (
        <Button size="sm" className="max-sm:hidden" onClick={() => flow.start({ action, gate, filter })}>
          {ACTION_INFO[action].label}
        </Button>
      )}
      <BulkMenu
        scope={{ filter }}
        trigger={<IconButton small icon={Ellipsis} label={`Actions on ${group.label}`} />}
      />
    </div>
  );
}

interface Props {
  by: Grouping;
  /** Whether what the stream last said is about this filter. */
  isAnswered: boolean;
  view: TableView;
  empty: ReactNode;
}

export function GroupsTable({ by, isAnswered, view, empty }: Props) {
  const streamed = useGroups(by);
  const grouped = isAnswered ? streamed : undefined;
  const canAct = useCanAct();
  const byCause = by === 'cause';
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <Table aria-label={`Jobs by ${by}`}>
        <thead>
          <tr>
            <Th className={byCause ? 'capitalize @3xl:w-56' : 'capitalize'}>{by}</Th>
            {byCause && <Th className="@3xl:w-64 @max-xl:hidden">Holder</Th>}
            {byCause && <Th className="@max-5xl:hidden">Next step</Th>}
            <Th numeric className="w-16">
              Jobs
            </Th>
            <Th className={byCause ? 'w-28 pl-6 @max-xl:hidden' : 'w-1/3 pl-6 @max-xl:hidden'}>States</Th>
            <Th numeric className="w-20">
              Oldest
            </Th>
            {canAct && (
              <Th className="w-14 sm:w-44">
                <span className="sr-only">Actions</span>
              </Th>
            )}
          </tr>
        </thead>
        <tbody>
          {grouped?.groups.map((group) => {
            const reason = group.reason && REASONS[group.reason];
            return (
              <tr key={group.key} className="hover:bg-hover">
                <Td>
                  <button
                    type="button"
                    title="Show these jobs"
                    onClick={() => view.change({ ...replacingFilter(group.filter), by: null })}
                    className={`block h-7 max-w-full truncate rounded-xs font-medium hover:underline ${byCause ? '' : 'identifier'}`}
                  >
                    {reason?.label ?? group.label}
                  </button>
                </Td>
                {byCause && (
                  <Td className="@max-xl:hidden">
                    <IdentifierCell text={group.holder} />
                  </Td>
                )}
                {byCause && (
                  <Td title={reason?.nextStep} className="truncate text-faint @max-5xl:hidden">
                    {reason?.nextStep}
                  </Td>
                )}
                <Td numeric className="font-medium">
                  {formatCount(group.total)}
                </Td>
                <Td className="pl-6 @max-xl:hidden">
                  <div className="flex">
                    <StateCounts states={group.states} />
                  </div>
                </Td>
                <Td numeric>
                  <Age since={group.oldestSince} />
                </Td>
                {canAct && (
                  <Td>
                    <GroupActions group={group} />
                  </Td>
                )}
              </tr>
            );
          })}
        </tbody>
      </Table>
      {!grouped && <SkeletonRows />}
      {grouped?.groups.length === 0 && empty}
      {grouped && grouped.groupTotal > grouped.groups.length && (
        <p className="px-4 py-2 text-faint">
          {formatCount(grouped.groupTotal - grouped.groups.length)} more groups. Filter to see them.
        </p>
      )}
    </div>
  );
}
