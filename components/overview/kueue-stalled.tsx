import Link from 'next/link';
import { useView } from '../live/hooks';
import { jobsHref } from '../live/urls';
import { Age } from '../ui/age';
import { buttonClass } from '../ui/button';
import { plural } from '../ui/format';
import { Notice } from '../ui/notice';

export function KueueStalled() {
  const stalled = useView('overview')?.kueueStalled;
  if (!stalled) return null;
  const link = (
    <Link
      href={jobsHref({ reason: stalled.reasons })}
      prefetch={false}
      className={buttonClass({ size: 'sm' })}
    >
      Show {plural(stalled.jobs, 'job')}
    </Link>
  );
  return (
    <Notice banner tone="danger" title="Kueue seems not to be reconciling." action={link}>
      Jobs have waited on it for <Age since={stalled.since} />. Check that it is running, and read its log.
    </Notice>
  );
}
