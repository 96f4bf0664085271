/** Stands between Gatehouse and the sandbox's API server, on loopback, and fails on request. */
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { LOOPBACK, close, listen } from '@/sandbox/loopback';

const status = (code, message) => ({ kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message });

/** A fault gets each call. It answers it, passes it on with `forward`, or leaves it hanging. */
export const passOn = (call) => call.forward();
export const reset = (call) => call.response.destroy();
export const blackHole = () => {};
export const plainText =
  (code, text, headers = {}) =>
  (call) =>
    call.response.writeHead(code, { 'Content-Type': 'text/plain', ...headers }).end(text);
export const refuse = (code, message) => (call) =>
  call.response
    .writeHead(code, { 'Content-Type': 'application/json' })
    .end(JSON.stringify(status(code, message)));
export const errorEvent = (code, message) => (call) =>
  call.response.end(`${JSON.stringify({ type: 'ERROR', object: status(code, message) })}\n`);
export const emptyAnswer = (call) => call.response.end();
/** The API server acts, and `fault` replaces its answer. */
export const afterActing = (fault) => async (call) => {
  await buffer(await call.upstream());
  return fault(call);
};
/** Ends the answer at the byte that `where` picks in a chunk, if it picks one. */
export const cutAt =
  (where, cleanly = false) =>
  (call) =>
    call.forward((chunk, response) => {
      const index = where(chunk);
      if (index < 0) return void response.write(chunk);
      call.silent = true;
      response.write(chunk.subarray(0, index), () => (cleanly ? response.end() : response.destroy()));
    });
export const when = (matches, fault) => (call) => (matches(call) ? fault : passOn)(call);

export const isWatch = (call) => call.query.has('watch');
export const isWrite = ({ method, path, query, body }) =>
  method !== 'GET' &&
  /\/(jobs|pods|workloads)\b/.test(path) &&
  !query.has('dryRun') &&
  !body.includes('"dryRun"');

export async function startProxy(sandbox, user = 'admin') {
  const agent = new Agent({ keepAlive: true, timeout: 5000, ca: readFileSync(sandbox.caFile) });
  const open = new Set();

  function callOf(request, response, body) {
    const { pathname: path, searchParams: query } = new URL(request.url, sandbox.url);
    const { method, headers } = request;
    const upstream = () =>
      new Promise<IncomingMessage>((resolve, reject) => {
        const sent = httpsRequest(`${sandbox.url}${request.url}`, { method, headers, agent }, resolve);
        response.once('close', () => response.writableFinished || sent.destroy());
        sent.on('error', reject).end(body);
      });
    async function forward(onChunk = (chunk) => response.write(chunk)) {
      const answer = await upstream();
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      for await (const chunk of answer) if (!call.silent) onChunk(chunk, response);
      if (!call.silent) response.end();
    }
    const call = { method, path, query, headers, body, response, upstream, forward, silent: false };
    return call;
  }

  async function handle(request, response) {
    let call;
    try {
      call = callOf(request, response, await buffer(request));
      open.add(call);
      response.once('close', () => open.delete(call));
      proxy.onCall(call);
      await proxy.fault(call);
    } catch {
      if (!call?.silent) response.destroy();
    }
  }

  const server = createServer((request, response) => void handle(request, response));
  const url = `http://${LOOPBACK}:${await listen(server)}`;
  const proxy = {
    url,
    kubeconfig: sandbox.kubeconfigFor({ token: sandbox.tokenOf(user), server: url }),
    fault: passOn,
    onCall: (_call) => {},
    /** Applies a fault to new calls, and breaks the open ones that match. */
    inject(fault, broken = () => true) {
      proxy.fault = fault;
      for (const call of open) if (broken(call)) call.response.destroy();
    },
    /** Open calls that match stay open, and carry nothing more. */
    silence(matches = () => true) {
      for (const call of open) call.silent ||= matches(call);
    },
    heal: () => void (proxy.fault = passOn),
    async stop() {
      await close(server);
      agent.destroy();
    },
  };
  return proxy;
}
