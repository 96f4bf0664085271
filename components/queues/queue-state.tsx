import { ActionButton } from '../actions/action-button';
import type { FlowRequest } from '../actions/flow-request';
import { STATE_COLOUR, StateIcon } from '../ui/state';
import { isLocal, type Queue, queueId } from './tree';

const kindOf = (queue: Queue) => (isLocal(queue) ? 'LocalQueue' : 'ClusterQueue');

export function Trouble({ state, children }: { state: 'held' | 'stuck'; children: string }) {
  return (
    <span className={`inline-flex items-center gap-1.5 align-top font-medium ${STATE_COLOUR[state]}`}>
      <StateIcon state={state} />
      {children}
    </span>
  );
}

/** `isBehindStop`: it is a LocalQueue, and its ClusterQueue is stopped. */
export function whyInactive({ stopPolicy, inactive }: Queue, isBehindStop: boolean): string | null {
  if (stopPolicy) return `Its stopPolicy is ${stopPolicy}, so it admits nothing.`;
  return isBehindStop ? 'Its ClusterQueue is stopped.' : inactive;
}

export function QueueState({ queue, isBehindStop }: { queue: Queue; isBehindStop: boolean }) {
  if (queue.stopPolicy)
    return (
      <Trouble state="held">
        {queue.stopPolicy === 'HoldAndDrain' && queue.admitted > 0 ? 'Draining' : 'Stopped'}
      </Trouble>
    );
  if (isBehindStop) return <Trouble state="held">Held</Trouble>;
  return queue.inactive ? (
    <Trouble state="stuck">Inactive</Trouble>
  ) : (
    <span className="text-muted">Active</span>
  );
}

interface Props {
  queue: Queue;
  verb: 'Stop' | 'Drain' | 'Resume';
  /** In a line of the tree. */
  small?: boolean;
}

export function QueueButton({ queue, verb, small }: Props) {
  const { name, uid } = queue;
  const targets = [{ kind: kindOf(queue), namespace: isLocal(queue) ? queue.namespace : '', name, uid }];
  const request: FlowRequest =
    verb === 'Resume'
      ? { action: 'resume-queue', targets }
      : { action: 'stop-queue', drain: verb === 'Drain', targets };
  return small ? (
    <ActionButton
      size="sm"
      variant={verb === 'Resume' ? 'default' : 'ghost'}
      aria-label={`${verb} ${queueId(queue)}`}
      request={request}
    >
      {verb}
    </ActionButton>
  ) : (
    <ActionButton request={request} />
  );
}
