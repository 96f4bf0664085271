import { useQuery } from '@tanstack/react-query';
import { useId, useState } from 'react';
import type { ActionResult, ActionSpec, Target } from '@/model/api/actions';
import { Button } from '../ui/button';
import { Checkbox } from '../ui/checkbox';
import { DialogBody, DialogFooter } from '../ui/dialog';
import { Notice } from '../ui/notice';
import { previewAction } from './batches';
import { CHOOSERS } from './choices';
import {
  type ActionOptions,
  buttonLabel,
  commandOf,
  countOf,
  type FlowRequest,
  specOf,
} from './flow-request';
import { OptionPicker } from './option-picker';
import { Preview } from './preview';
import { Progress } from './progress';

interface Props {
  request: FlowRequest;
  targets: [Target, ...Target[]];
  onConfirm: (spec: ActionSpec, previews: ActionResult[], comment: string) => void;
  onClose: () => void;
}

export function ConfirmStep({ request, targets, onConfirm, onClose }: Props) {
  const { action } = request;
  const id = useId();
  const [options, setOptions] = useState<ActionOptions>(request);
  const [comment, setComment] = useState('');
  const [typed, setTyped] = useState('');
  const [checked, setChecked] = useState(0);
  const spec = specOf(action, options);
  const preview = useQuery({
    queryKey: ['preview', id, spec],
    queryFn: ({ signal }) => (spec ? previewAction(spec, targets, signal, setChecked) : null),
    // What is confirmed must be what was read, so it never changes under the reader.
    staleTime: Infinity,
    gcTime: 0,
  });

  const chooser = CHOOSERS[action];
  const changing = preview.data?.filter((result) => result.outcome === 'previewed') ?? [];
  const isBulk = targets.length > 1;
  const phrase = isBulk ? `delete ${countOf(action, changing.length)}` : targets[0].name;
  const isReady = changing.length > 0 && (action !== 'delete' || typed.trim() === phrase);
  const confirm = () => isReady && spec && onConfirm(spec, changing, comment);

  return (
    <>
      <DialogBody>
        {chooser &&
          (request[chooser.option] ? (
            <p className="text-muted">
              {chooser.legend}{' '}
              <code className="identifier wrap-anywhere text-fg">{request[chooser.option]}</code>
            </p>
          ) : (
            <OptionPicker
              chooser={chooser}
              targets={targets}
              filter={'filter' in request ? request.filter : undefined}
              value={options[chooser.option]}
              onChange={(value) => setOptions({ [chooser.option]: value })}
            />
          ))}
        {action === 'stop-queue' && (
          <label htmlFor={id} className="flex items-center gap-2">
            <Checkbox
              id={id}
              checked={options.drain ?? false}
              onChange={(event) => setOptions({ drain: event.target.checked })}
            />
            Drain: also evict the jobs that it has admitted
          </label>
        )}
        {spec && preview.isPending && (
          <Progress label="Trying it as a dry run" done={checked} total={targets.length} />
        )}
        {preview.error && (
          <Notice
            tone="danger"
            title="The dry run failed."
            action={
              <Button size="sm" onClick={() => void preview.refetch()}>
                Try again
              </Button>
            }
          >
            {preview.error.message} Nothing was changed.
          </Notice>
        )}
        {preview.data && <Preview action={action} results={preview.data} />}
        {action === 'delete' && changing.length > 0 && (
          <label className="flex flex-col gap-1">
            <span>
              Type <code className="identifier font-semibold">{phrase}</code> to confirm
            </span>
            <input
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
              onKeyDown={(event) => event.key === 'Enter' && confirm()}
              autoComplete="off"
              spellCheck={false}
              className="field font-mono"
            />
          </label>
        )}
      </DialogBody>
      <DialogFooter>
        <input
          aria-label="Comment"
          placeholder="Comment for the audit trail (optional)"
          maxLength={500}
          value={comment}
          onChange={(event) => setComment(event.target.value)}
          className="field min-w-48 flex-1"
        />
        <Button onClick={onClose}>Cancel</Button>
        <Button variant={action === 'delete' ? 'danger' : 'primary'} disabled={!isReady} onClick={confirm}>
          {isBulk && preview.data ? commandOf(action, countOf(action, changing.length)) : buttonLabel(action)}
        </Button>
      </DialogFooter>
    </>
  );
}
