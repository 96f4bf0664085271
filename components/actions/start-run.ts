import { toast } from 'sonner';
import type { ActionName, ActionResult, ActionSpec } from '@/model/api/actions';
import type { StreamClient } from '../live/stream-client';
import { ActionRun, EFFECT_TIMEOUT_MS, type RunState, type Standing } from './action-run';
import { sendAction } from './batches';
import { clusterShowsEffect } from './effect';
import { commandOf, subjectOf } from './flow-request';

const LOOK_MS = { soonest: 200, latest: 2000 };
let runs = 0;

/** Soon after the stream next speaks, and after a while even if it does not. */
async function nextChange(stream: StreamClient): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, LOOK_MS.soonest));
  await new Promise<void>((resolve) => {
    const settle = () => {
      unsubscribe();
      clearTimeout(timer);
      resolve();
    };
    const unsubscribe = stream.subscribe(settle);
    const timer = setTimeout(settle, LOOK_MS.latest);
  });
}

function announce(id: string, action: ActionName, { phase, entries }: RunState) {
  const having = (...standings: Standing[]) =>
    entries.filter(({ standing }) => standings.includes(standing)).map(({ target }) => target);
  const applied = having('applied', 'done', 'unseen');
  const unseen = having('unseen');
  if (phase === 'applying' || applied.length === 0) return;
  const command = commandOf(action, subjectOf(action, applied));
  const missed = entries.length - applied.length - having('unchanged').length;
  const rest = missed > 0 ? ` ${missed} more not applied.` : '';
  if (phase === 'watching')
    toast.loading(command, { id, description: 'Sent. Waiting for the cluster to show it.' });
  else if (unseen.length === 0)
    toast[rest ? 'warning' : 'success'](`Done: ${command}`, {
      id,
      description: `The cluster shows it.${rest}`,
    });
  else
    toast.warning(`Not confirmed: ${commandOf(action, subjectOf(action, unseen))}`, {
      id,
      description: `The API server took the change, but its effect has not shown in ${EFFECT_TIMEOUT_MS / 1000} seconds.${rest}`,
      duration: Infinity,
      closeButton: true,
    });
}

export function startRun(
  stream: StreamClient,
  spec: ActionSpec,
  previews: ActionResult[],
  comment: string,
): ActionRun {
  const run = new ActionRun(previews, {
    send: (targets) => sendAction({ ...spec, targets, comment: comment.trim() || undefined }),
    showsEffect: (target) => clusterShowsEffect(spec, target),
    nextChange: () => nextChange(stream),
    now: Date.now,
  });
  const id = `action-${++runs}`;
  run.subscribe(() => announce(id, spec.action, run.state));
  void run.start();
  return run;
}
