import type { JobDetail, QueuePosition, QuotaNeed } from '@/model/api/detail';
import { humanQuantity } from '@/model/quantity';
import { refOf } from '@/model/row';
import { ActionButton } from '../actions/action-button';
import { useApi } from '../live/hooks';
import { jobApiPath } from '../live/urls';
import { Badge } from '../ui/badge';
import { JobLink } from '../ui/job-link';
import { Fact, Facts, Section } from '../ui/page';
import { ResourceList } from '../ui/resources';
import { versionOf } from './use-job-api';

const FIGURES = { requested: 'Requested', lacking: 'Lacking', largest: 'Largest possible' } as const;

function Needs({ needs }: { needs: QuotaNeed[] }) {
  const figures = (Object.keys(FIGURES) as (keyof typeof FIGURES)[]).filter((figure) =>
    needs.some((need) => need[figure] !== null),
  );
  return (
    <table className="w-full text-right tabular-nums">
      <thead className="text-xs text-faint">
        <tr className="h-6 border-b">
          <th className="text-left font-medium">Resource</th>
          {figures.map((figure) => (
            <th key={figure} className="font-medium">
              {FIGURES[figure]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {needs.map((need, index) => (
          <tr key={index} className="h-7 border-b">
            <td className="identifier text-left wrap-anywhere">
              {need.resource} {need.flavor && <span className="text-faint">in {need.flavor}</span>}
            </td>
            {figures.map((figure) => (
              <td key={figure}>{need[figure] === null ? '–' : humanQuantity(need.resource, need[figure])}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Position({ job }: { job: JobDetail }) {
  const { data, error } = useApi<QueuePosition>(`${jobApiPath(job)}/position`, {
    version: versionOf(job),
    everyMs: 5000,
  });
  if (error) return <p className="text-muted">Its position is not known. {error.message}</p>;
  return (
    <Facts>
      <Fact label="Position">
        {data ? (
          <>
            <span className="font-medium tabular-nums">
              {data.position === 1 ? 'Next' : `Number ${data.position}`}
            </span>{' '}
            in <span className="identifier">{data.clusterQueue}</span>{' '}
            {data.estimated && (
              <Badge title="Kueue's visibility API did not answer, so Gatehouse computed it">Estimate</Badge>
            )}
          </>
        ) : (
          '–'
        )}
      </Fact>
      {data && data.ahead.length > 0 && (
        <Fact label="Ahead of it">
          {data.ahead.map((other) => (
            <div key={other.uid} className="flex h-6 items-center">
              <JobLink job={other} />
            </div>
          ))}
        </Fact>
      )}
      {data && data.holders.length > 0 && (
        <Fact label="Quota held by">
          {data.holders.map((holder) => (
            <div key={holder.uid} className="mb-1 text-xs">
              <div className="flex h-6 items-center gap-1.5">
                <JobLink job={holder} /> {holder.idle && <Badge tone="warning">Idle</Badge>}
              </div>
              <ResourceList resources={holder.requests} />
            </div>
          ))}
        </Fact>
      )}
    </Facts>
  );
}

function QueuesThatFit({ job }: { job: JobDetail }) {
  const fitting = job.evidence.queueChoices.filter((choice) => choice.fits && !choice.problem);
  if (fitting.length === 0)
    return <p className="text-muted">No other queue of this namespace is known to fit it.</p>;
  return fitting.map(({ name, clusterQueue }) => (
    <div key={name} className="flex min-h-6 items-center justify-between gap-2">
      <span className="min-w-0 wrap-anywhere text-muted">
        It would fit in <span className="identifier text-fg">{name}</span>{' '}
        <span className="identifier text-faint">({clusterQueue})</span>
      </span>
      <ActionButton size="sm" request={{ action: 'move-queue', queue: name, targets: [refOf(job)] }}>
        Move to {name}
      </ActionButton>
    </div>
  ));
}

export function QueueSection({ job }: { job: JobDetail }) {
  const { needs } = job.evidence;
  const isInLine = job.reason === 'waiting-for-quota' || job.reason === 'behind-queue-head';
  const isMisplaced = job.state === 'stuck' && job.remedy === 'move-queue';
  if (!isInLine && !isMisplaced && needs.length === 0) return null;
  return (
    <Section level={3} title={isMisplaced ? 'Where would it run?' : 'When will it run?'}>
      {needs.length > 0 && <Needs needs={needs} />}
      {isInLine && <Position job={job} />}
      {isMisplaced && <QueuesThatFit job={job} />}
    </Section>
  );
}
