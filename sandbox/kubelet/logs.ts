import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContainerState, Pod } from '../objects';

/** A Pod annotation: lines for its containers to print first. */
export const LOG_TEXT = 'sandbox.gatehouse.dev/log';

const FOLLOW_INTERVAL_MS = 200;

/** A made-up log: a greeting, a line for each second of the run, and the exit code. It only ever grows. */
function linesOf(pod: Pod, container: string, { running, terminated }: ContainerState) {
  const start = Date.parse((running ?? terminated)?.startedAt ?? '');
  const end = terminated ? Date.parse(terminated.finishedAt) : Date.now() - 1000;
  const greeting = [
    `Starting ${container} (output of the kubelet stand-in)`,
    ...(pod.metadata.annotations?.[LOG_TEXT]?.split('\n') ?? []),
  ];
  const steps = Array.from(
    { length: Math.max(0, Math.floor((end - start) / 1000)) },
    (_, index) => index + 1,
  );
  return [
    ...greeting.map((text) => ({ time: start, text })),
    ...steps.map((step) => ({ time: start + step * 1000, text: `step ${step} done` })),
    ...(terminated ? [{ time: end, text: `Exiting with code ${terminated.exitCode}` }] : []),
  ];
}

/** The kubelet's `/containerLogs/{namespace}/{pod}/{container}`, which the API server calls for `pods/log`. */
export async function serveLogs(
  request: IncomingMessage,
  response: ServerResponse,
  findPod: (namespace: string, name: string) => Pod | undefined,
): Promise<void> {
  const { pathname, searchParams: query } = new URL(request.url ?? '/', 'https://kubelet');
  const [, route, namespace = '', name = '', container = ''] = pathname.split('/');
  const refuse = (code: number, message: string) => void response.writeHead(code).end(message);
  const previous = query.get('previous') === 'true';
  const read = () => {
    const pod = findPod(namespace, name);
    const status = pod?.status?.containerStatuses?.find((each) => each.name === container);
    // A container that waits to restart still has the log of its last run.
    const state = previous || status?.state.waiting ? status?.lastState : status?.state;
    const lines = pod && state && (state.running ?? state.terminated) && linesOf(pod, container, state);
    return { pod, status, lines, growing: Boolean(state?.running) };
  };

  let log = read();
  if (route !== 'containerLogs' || !log.pod) return refuse(404, `pod "${name}" does not exist`);
  if (!log.lines) {
    const which = `container "${container}" in pod "${name}"`;
    const cause =
      log.status?.state.waiting?.reason === 'ImagePullBackOff'
        ? 'trying and failing to pull image'
        : 'ContainerCreating';
    return refuse(
      400,
      previous ? `previous terminated ${which} not found` : `${which} is waiting to start: ${cause}`,
    );
  }

  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  let sent = Math.max(0, log.lines.length - Number(query.get('tailLines') ?? Infinity));
  let bytesLeft = Number(query.get('limitBytes') ?? Infinity);
  const prefix = (time: number) =>
    query.get('timestamps') === 'true' ? `${new Date(time).toISOString().replace('Z', '000000Z')} ` : '';
  while (log.lines && !response.destroyed) {
    const text = log.lines.slice(sent).map((line) => `${prefix(line.time)}${line.text}\n`);
    const chunk = Buffer.from(text.join('')).subarray(0, bytesLeft);
    response.write(chunk);
    sent += text.length;
    bytesLeft -= chunk.length;
    if (query.get('follow') !== 'true' || !log.growing || bytesLeft === 0) break;
    await sleep(FOLLOW_INTERVAL_MS);
    log = read();
  }
  response.end();
}
