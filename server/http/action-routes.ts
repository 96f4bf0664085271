/** The routes under `/api/v1/actions`. */
import { ACTIONS } from '@/model/actions/registry';
import { parseActionRequest, parseChoicesRequest } from '@/model/api/action-request';
import type { ActionResponse, AllowedActions, Choice, Effect } from '@/model/api/actions';
import { oneOf, refuseUnknownParams } from '@/model/api/query';
import { PING_MS } from '@/model/api/stream';
import { effectsOf } from '../actions/effects';
import { readJson } from './body';
import { HttpError } from './problem';
import type { Call } from './services';
import { STREAM_HEADERS } from './streams';

function writable({ actions, principal }: Call) {
  const { client } = principal;
  if (!actions || !client) throw new HttpError(403, 'This Gatehouse is read-only.');
  return { actions, actor: { ...principal, client } };
}

export async function act(call: Call): Promise<ActionResponse | undefined> {
  const { request, response, query, signal } = call;
  // A `dryRun` in the URL, where the Kubernetes API has it, must not be ignored.
  refuseUnknownParams(query, ['progress']);
  const reportsProgress = oneOf('progress', query.get('progress') ?? 'false', ['true', 'false']) === 'true';
  const body = parseActionRequest(await readJson(request));
  const { actions, actor } = writable(call);
  if (!reportsProgress) return { results: await actions.run(body, actor, { signal }) };
  response.writeHead(200, { 'Content-Type': 'application/x-ndjson', ...STREAM_HEADERS }).flushHeaders();
  // A proxy would take a long wait for Kueue for a dead connection.
  const pinger = setInterval(() => response.write('\n'), PING_MS);
  await actions
    .run(body, actor, { signal, onProgress: (line) => response.write(`${JSON.stringify(line)}\n`) })
    .finally(() => clearInterval(pinger));
  response.end();
  return undefined;
}

export async function effects(call: Call): Promise<{ effects: Effect[] }> {
  const body = parseActionRequest(await readJson(call.request));
  const { sources } = writable(call).actions;
  if (call.source.status().state === 'stale')
    throw new HttpError(503, 'The cluster cannot be seen at the moment.');
  return { effects: effectsOf(body, call.principal.viewer, sources) };
}

export async function choices({
  request,
  reports,
  source,
  principal: { viewer },
}: Call): Promise<{ choices: Choice[] }> {
  const { action, targets } = parseChoicesRequest(await readJson(request));
  const jobs = targets.flatMap((target) => reports.find(target, viewer));
  const context = { settings: reports.settings(viewer), allJobs: () => source.store.visibleTo(viewer) };
  return { choices: ACTIONS[action].option?.choices(jobs, context) ?? [] };
}

export async function allowed(call: Call): Promise<AllowedActions> {
  const { actions, actor } = writable(call);
  return actions.allowedFor.user(actor);
}
