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

function batchesOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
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

/** In as few requests as the API allows, because the server orders the targets of each. Reports as the lines arrive. */
export async function applyAction(
  { targets, ...rest }: ActionRequest,
  signal: AbortSignal,
  onProgress: (lines: ActionProgress[]) => void,
): Promise<void> {
  for (const [number, batch] of batchesOf(targets, MAX_TARGETS).entries()) {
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
        onProgress(progress.map(({ index, result }) => ({ index: number * MAX_TARGETS + index, result })));
    }
  }
}

export async function effectsOf(
  spec: ActionSpec,
  targets: readonly Target[],
  signal: AbortSignal,
): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const batch of batchesOf(targets.map(withoutPromise), MAX_TARGETS))
    effects.push(
      ...(await postJson<{ effects: Effect[] }>('/actions/effects', { ...spec, targets: batch }, signal))
        .effects,
    );
  return effects;
}

export async function choicesFor({ action }: ActionSpec, targets: readonly Target[]): Promise<Choice[]> {
  const answers = await Promise.all(
    batchesOf(targets.map(withoutPromise), MAX_TARGETS).map((batch) =>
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
