import type { Row } from '@/model/row';
import { useStatus } from '../live/hooks';
import { Age } from '../ui/age';
import { Section } from '../ui/page';
import { useEvents } from './use-job-api';

function Entries({ job }: { job: Row }) {
  const entries = useEvents(job).data?.events.filter((event) => event.audit) ?? [];
  if (entries.length === 0) return null;
  return (
    <Section level={3} title="Actions taken">
      <ul aria-label="Actions taken" className="flex flex-col gap-1">
        {entries.map(({ uid, message, at }) => (
          <li key={uid} className="flex gap-3">
            <span className="min-w-0 flex-1 wrap-anywhere">{message}</span>
            <span className="text-faint">
              <Age since={at} ago />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function AuditSection({ job }: { job: Row }) {
  return useStatus()?.state === 'snapshot' ? null : <Entries job={job} />;
}
