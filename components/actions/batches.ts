import type { ActionRequest, ActionResponse, ActionResult, ActionSpec, Target } from '@/model/api/actions';
import { postJson } from '../live/api';

const PREVIEW_BATCH = 200;

export function batchesOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Drops everything but what names the object, so that a row or a result can be sent as a target. */
export const pinned = ({ namespace, kind, name, uid, pods }: Target): Target => ({
  namespace,
  kind,
  name,
  uid,
  pods: Array.isArray(pods) ? pods : undefined,
});

export async function sendAction(request: ActionRequest, signal?: AbortSignal): Promise<ActionResult[]> {
  const body = { ...request, targets: request.targets.map(pinned) };
  return (await postJson<ActionResponse>('/actions', body, signal)).results;
}

export async function previewAction(
  spec: ActionSpec,
  targets: readonly Target[],
  signal: AbortSignal,
  onProgress: (done: number) => void,
) {
  const results: ActionResult[] = [];
  for (const batch of batchesOf(targets, PREVIEW_BATCH)) {
    onProgress(results.length);
    results.push(...(await sendAction({ ...spec, targets: batch, dryRun: true }, signal)));
  }
  return results;
}
