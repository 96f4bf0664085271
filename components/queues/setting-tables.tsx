import { Inbox } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { QueuesView } from '@/model/api/queues';
import { Dash, Line } from '../board/line';
import { matches } from '../board/matches';
import { NoMatch, useSearch } from '../board/search';
import { SteadyTable } from '../board/steady-table';
import { EmptyState } from '../ui/empty-state';
import { Name } from '../ui/name';
import { Popover } from '../ui/popover';
import { Td, Th } from '../ui/table';
import { QueueLink } from './queue-link';
import { Trouble } from './queue-state';

const USERS_SHOWN = 8;
const WIDE = '@max-2xl:hidden';

function UsedBy({ queues }: { queues: string[] }) {
  if (queues.length === 0) return <span className="text-faint">No ClusterQueue</span>;
  const links = queues.map((name) => <QueueLink key={name} id={name} />);
  const more = (
    <button type="button" className="link text-muted">
      and {queues.length - USERS_SHOWN} more
    </button>
  );
  return (
    <div className="flex flex-wrap items-center gap-x-3">
      {links.slice(0, USERS_SHOWN)}
      {queues.length > USERS_SHOWN && (
        <Popover label="Other ClusterQueues" trigger={more}>
          <div className="grid max-h-80 overflow-y-auto px-3 py-1.5">{links.slice(USERS_SHOWN)}</div>
        </Popover>
      )}
    </div>
  );
}

interface Setting {
  name: string;
  exists: boolean | null;
  usedBy: string[];
}

interface Props<T> {
  kind: string;
  settings: T[] | undefined;
  detailsTitle: string;
  details: (setting: T) => ReactNode;
}

function SettingTable<T extends Setting>({ kind, settings, detailsTitle, details }: Props<T>) {
  const [search] = useSearch();
  const lines = useMemo(
    () =>
      settings
        ?.filter(({ name, usedBy }) => matches(search, [name, ...usedBy]))
        .map((setting) => ({ uid: setting.name, setting })),
    [settings, search],
  );
  const head = (
    <>
      <Th className="w-1/2 @2xl:w-1/5">{kind}</Th>
      <Th className={`w-3/10 ${WIDE}`}>{detailsTitle}</Th>
      <Th>Used by</Th>
    </>
  );
  const empty = settings?.length ? (
    <NoMatch noun={kind} />
  ) : (
    <EmptyState icon={Inbox} title={`No ${kind} to show`}>
      There is none, or you may not list them.
    </EmptyState>
  );
  return (
    <SteadyTable label={`${kind}s`} head={head} lines={lines} viewKey={search} empty={empty}>
      {({ setting }, departed) => {
        const about = setting.exists ? (
          details(setting)
        ) : setting.exists === false ? (
          <Trouble state="stuck">Does not exist</Trouble>
        ) : (
          <span className="text-faint">Cannot be seen</span>
        );
        return (
          <Line departed={departed}>
            <Td className="py-1">
              <Name className="font-medium">{setting.name}</Name>
              <div className="wrap-anywhere @2xl:hidden">{about}</div>
            </Td>
            <Td className={`py-1 wrap-anywhere ${WIDE}`}>{about}</Td>
            <Td className="py-0.75">
              <UsedBy queues={setting.usedBy} />
            </Td>
          </Line>
        );
      }}
    </SteadyTable>
  );
}

function placement({ nodeLabels, taints }: QueuesView['flavors'][number]) {
  const labels = Object.entries(nodeLabels).map(([key, value]) => `${key}=${value}`);
  if (labels.length + taints.length === 0) return <span className="text-faint">Any node</span>;
  return (
    <ul className="identifier flex flex-wrap gap-x-3 text-muted">
      {labels.map((label) => (
        <li key={label}>{label}</li>
      ))}
      {taints.map((taint) => (
        <li key={taint}>
          <span className="font-sans text-faint">taint</span> {taint}
        </li>
      ))}
    </ul>
  );
}

const controller = (check: QueuesView['checks'][number]) => (
  <>
    {check.controller ? <span className="identifier text-muted">{check.controller}</span> : <Dash />}
    {check.inactive && (
      <p>
        <Trouble state="stuck">Inactive</Trouble> {check.inactive}
      </p>
    )}
  </>
);

export const FlavorTable = ({ view }: { view: QueuesView | undefined }) => (
  <SettingTable kind="ResourceFlavor" settings={view?.flavors} detailsTitle="Nodes" details={placement} />
);

export const CheckTable = ({ view }: { view: QueuesView | undefined }) => (
  <SettingTable
    kind="AdmissionCheck"
    settings={view?.checks}
    detailsTitle="Controller"
    details={controller}
  />
);
