import { asTarget } from '@/model/actions/target';
import {
  type ActionProgress,
  type ActionRequest,
  type ActionResponse,
  type ActionResult,
  type ActionSpec,
  type Choice,
  type Effect,
  MAX_TARGETS,
  type Target,
} from '@/model/api/actions';
import { postJson, request, textChunks } from '../live/api';

const PREVIEW_BATCH = 200;

/** nginx takes a body of 1 MiB unless it is told otherwise. */
const MAX_BATCH_BYTES = 900_000;

export function batchesOf(targets: readonly Target[], maxTargets = MAX_TARGETS): Target[][] {
  const batches: Target[][] = [];
  let bytes = 0;
  for (const target of targets) {
    const size = JSON.stringify(target).length + 1;
    const last = batches.at(-1);
    const fits = last && last.length < maxTargets && bytes + size <= MAX_BATCH_BYTES;
    if (fits) last.push(target);
    else batches.push([target]);
    bytes = fits ? bytes + size : size;
  }
  return batches;
}

const withoutPromise = (target: Target): Target => ({ ...asTarget(target), expect: undefined });

export async function previewAction(
  spec: ActionSpec,
  targets: readonly Target[],
  signal: AbortSignal,
  onProgress: (done: number) => void,
) {
  const results: ActionResult[] = [];
  for (const batch of batchesOf(targets.map(withoutPromise), PREVIEW_BATCH)) {
    onProgress(results.length);
    const body = { ...spec, targets: batch, dryRun: true };
    results.push(...(await postJson<ActionResponse>('/actions', body, signal)).results);
  }
  return results;
}

/** In as few requests as may be, because the server orders the targets of each. Reports as the lines arrive. */
export async function applyAction(
  { targets, ...rest }: ActionRequest,
  signal: AbortSignal,
  onProgress: (lines: ActionProgress[]) => void,
): Promise<void> {
  let sent = 0;
  for (const batch of batchesOf(targets)) {
    const response = await request('/actions?progress=true', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ ...rest, targets: batch }),
      signal,
    });
    let unfinished = '';
    for await (const chunk of textChunks(response)) {
      const lines = (unfinished + chunk).split('\n');
      unfinished = lines.pop() ?? '';
      const progress = lines.filter(Boolean).map((line) => JSON.parse(line) as ActionProgress);
      if (progress.length > 0)
        onProgress(progress.map(({ index, result }) => ({ index: sent + index, result })));
    }
    sent += batch.length;
  }
}

export async function effectsOf(
  spec: ActionSpec,
  targets: readonly Target[],
  signal: AbortSignal,
): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const batch of batchesOf(targets.map(withoutPromise)))
    effects.push(
      ...(await postJson<{ effects: Effect[] }>('/actions/effects', { ...spec, targets: batch }, signal))
        .effects,
    );
  return effects;
}

export async function choicesFor({ action }: ActionSpec, targets: readonly Target[]): Promise<Choice[]> {
  const answers = await Promise.all(
    batchesOf(targets.map(withoutPromise)).map((batch) =>
      postJson<{ choices: Choice[] }>('/actions/choices', { action, targets: batch }),
    ),
  );
  const [first, ...others] = answers.map(({ choices }) => choices);
  // A hint counts the jobs of one request only.
  return others.length === 0
    ? (first ?? [])
    : [...new Set(answers.flatMap(({ choices }) => choices.map(({ value }) => value)))].map((value) => ({
        value,
        hint: '',
      }));
}
