import { useEffect, useRef, useSyncExternalStore } from 'react';
import { Button } from '../ui/button';
import { DialogBody, DialogFooter } from '../ui/dialog';
import { formatCount } from '../ui/format';
import { type ActionRun, canRetry, type Standing } from './action-run';
import { Changes } from './changes';
import { OutcomeGroups } from './outcome-groups';
import { Consequence } from './preview';
import { Progress } from './progress';

export function RunStep({ run, onClose }: { run: ActionRun; onClose: () => void }) {
  const { phase, entries } = useSyncExternalStore(run.subscribe, () => run.state);
  const count = (standing: Standing) => entries.filter((entry) => entry.standing === standing).length;
  const retriable = entries.filter(canRetry).length;
  const only = entries.length === 1 ? entries[0] : undefined;

  // The button that had focus is gone, and a stray second Enter must not cancel.
  const summary = useRef<HTMLDivElement>(null);
  useEffect(() => summary.current?.focus(), []);

  return (
    <>
      <DialogBody>
        <div ref={summary} tabIndex={-1} className="flex flex-col gap-3 outline-none">
          {phase === 'applying' && (
            <Progress label="Applying" done={entries.length - count('queued')} total={entries.length} />
          )}
          {phase === 'watching' && (
            <Progress
              label="The cluster shows"
              done={count('done')}
              total={count('done') + count('applied')}
            />
          )}
          <output className="text-base empty:sr-only">
            {phase === 'ended' && `${formatCount(count('done'))} of ${formatCount(entries.length)} done.`}
          </output>
        </div>
        {only ? (
          phase !== 'applying' && (
            <>
              <Consequence entry={only} />
              <Changes result={only.result} />
            </>
          )
        ) : (
          <OutcomeGroups entries={entries} />
        )}
      </DialogBody>
      <DialogFooter>
        {phase !== 'applying' && retriable > 0 && (
          <Button onClick={() => void run.retry()}>Retry {formatCount(retriable)} not applied</Button>
        )}
        {phase === 'applying' ? (
          <Button disabled={Boolean(only)} onClick={run.cancel}>
            Cancel the rest
          </Button>
        ) : (
          <Button variant="primary" onClick={onClose}>
            Close
          </Button>
        )}
      </DialogFooter>
    </>
  );
}
