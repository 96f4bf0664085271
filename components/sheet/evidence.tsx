import { memo } from 'react';
import type { JobDetail } from '@/model/api/detail';
import { ActivenessSection } from './activeness-section';
import { AuditSection } from './audit-section';
import { GatesSection } from './gates-section';
import { OwnerSection } from './owner-section';
import { PodsSection } from './pods-section';
import { QueueSection } from './queue-section';
import { TimelineSection } from './timeline-section';

export const Evidence = memo(function Evidence({ job }: { job: JobDetail }) {
  return (
    <>
      <QueueSection job={job} />
      <TimelineSection timeline={job.evidence.timeline} />
      <OwnerSection job={job} />
      <ActivenessSection job={job} />
      <GatesSection job={job} />
      <PodsSection job={job} />
      <AuditSection job={job} />
    </>
  );
});
