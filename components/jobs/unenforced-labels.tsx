import { ACTIVE_LABEL } from '@/model/names';
import { useStatus } from '../live/hooks';
import { Button } from '../ui/button';
import { plural } from '../ui/format';
import { Notice } from '../ui/notice';

export function UnenforcedLabels({ jobs, onShow }: { jobs: number; onShow: () => void }) {
  const status = useStatus();
  if (jobs === 0 || status?.controller !== 'none' || status.state === 'snapshot') return null;
  return (
    <Notice
      banner
      tone="warning"
      title="The active label is not being enforced."
      action={
        <Button size="sm" onClick={onShow}>
          Show {plural(jobs, 'job')}
        </Button>
      }
    >
      No controller holds the Lease, so <code className="identifier">{ACTIVE_LABEL}=false</code> stops
      nothing. Start Gatehouse with <code className="identifier">--controller</code>.
    </Notice>
  );
}
