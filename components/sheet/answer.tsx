import type { Row } from '@/model/row';
import { NOTES } from '@/model/verdict/notes';
import { REASONS } from '@/model/verdict/reasons';
import { useCanAct } from '../live/hooks';
import { Age } from '../ui/age';
import { formatTime } from '../ui/format';
import { Notice } from '../ui/notice';
import { Fact, Facts } from '../ui/page';
import { StateLabel } from '../ui/state';
import { JobActions } from './job-actions';

export function Answer({
  row,
  likelyCause,
  nextStep,
}: {
  row: Row;
  likelyCause?: string | null;
  nextStep?: string | null;
}) {
  const reason = row.reason && REASONS[row.reason];
  const step = nextStep ?? reason?.nextStep;
  const canAct = useCanAct();
  return (
    <section aria-label="Answer" className="flex flex-col gap-3 border-b p-4">
      <div>
        <h3 className="flex flex-wrap items-center gap-x-2.5 text-lg font-semibold">
          <StateLabel state={row.state} />{' '}
          {reason && (
            <span title={reason.meaning} className="border-l border-line-strong pl-2.5 leading-4.5">
              {reason.label}
            </span>
          )}
        </h3>
        <p className="mt-1 text-base wrap-anywhere">{row.summary}</p>
      </div>
      <Facts>
        {row.holder && (
          <Fact label="Holder">
            {row.holder.split(', ').map((holder) => (
              <div key={holder} className="identifier leading-5">
                {holder}
              </div>
            ))}
          </Fact>
        )}
        <Fact label="Since">
          <Age since={row.since} ago />{' '}
          <span className="text-faint max-sm:block sm:ml-1">{formatTime(row.since)}</span>
        </Fact>
        {likelyCause && <Fact label="Likely cause">{likelyCause}</Fact>}
        {step && <Fact label="Next step">{step}</Fact>}
      </Facts>
      {canAct && <JobActions row={row} />}
      {row.notes.map((note) => (
        <Notice
          key={note}
          tone={note === 'preempted' ? 'neutral' : 'warning'}
          title={`${NOTES[note].label}.`}
        >
          {NOTES[note].explanation}
        </Notice>
      ))}
    </section>
  );
}
