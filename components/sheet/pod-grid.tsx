import { Toolbar } from '@base-ui/react/toolbar';
import { clsx } from 'clsx';
import { type Evidence, POD_TROUBLES, type PodView } from '@/model/api/detail';
import type { State } from '@/model/verdict/states';
import { formatCount } from '../ui/format';
import { Name } from '../ui/name';
import { StateIcon } from '../ui/state';

const LOOKS: Record<PodView['trouble'], { label: string; icon: State; surface?: string }> = {
  failed: { label: 'Failed', icon: 'failed', surface: 'bg-stuck-soft' },
  stuck: { label: 'Stuck', icon: 'stuck', surface: 'bg-stuck-soft' },
  waiting: { label: 'Waiting', icon: 'waiting' },
  stopping: { label: 'Stopping', icon: 'held' },
  running: { label: 'Running', icon: 'running' },
  succeeded: { label: 'Succeeded', icon: 'succeeded' },
};

type Role = Evidence['roles'][number];

interface Props {
  evidence: Pick<Evidence, 'pods' | 'roles'>;
  /** A Pod's UID. */
  chosen: string | undefined;
  onChoose: (uid: string | undefined) => void;
}

function RoleCells({ role: { role, counts }, evidence, chosen, onChoose }: Props & { role: Role }) {
  const pods = evidence.pods.filter((pod) => pod.role === role);
  const troubles = POD_TROUBLES.filter((trouble) => counts[trouble]);
  const unshown = troubles.reduce((sum, trouble) => sum + (counts[trouble] ?? 0), -pods.length);
  return (
    <div>
      <div className="mb-1 flex items-baseline justify-between gap-3">
        {role && <Name className="font-medium">{role}</Name>}
        <span className="shrink-0 text-xs text-muted tabular-nums">
          {troubles.map((trouble) => `${formatCount(counts[trouble] ?? 0)} ${trouble}`).join(' · ')}
        </span>
      </div>
      <Toolbar.Root
        aria-label={`Pods of ${role ?? 'the job'}`}
        className="flex flex-wrap items-center gap-0.5"
      >
        {pods.map(({ uid, name, trouble, problem }) => (
          <Toolbar.Button
            key={uid}
            aria-label={`${name}: ${LOOKS[trouble].label}`}
            aria-pressed={uid === chosen}
            title={[name, problem ?? LOOKS[trouble].label].join('\n')}
            onClick={() => onChoose(uid === chosen ? undefined : uid)}
            className={clsx(
              'flex size-6 items-center justify-center rounded-sm border hover:border-line-strong aria-pressed:border-accent',
              LOOKS[trouble].surface,
            )}
          >
            <StateIcon state={LOOKS[trouble].icon} />
          </Toolbar.Button>
        ))}
        {unshown > 0 && <span className="ml-1 text-xs text-faint">and {formatCount(unshown)} more</span>}
      </Toolbar.Root>
    </div>
  );
}

/** A cell for each Pod, by role. The worst role comes first, and within it the worst Pod. */
export function PodGrid(props: Props) {
  return props.evidence.roles.map((role) => <RoleCells key={role.role} role={role} {...props} />);
}
