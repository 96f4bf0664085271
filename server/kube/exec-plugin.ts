/** Runs a credential plugin as kubectl does. The client library's runner tells it nothing, and waits for ever. */
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { at, list, record, records, text, time, type Json } from '@/model/objects/fields';

export interface PluginCredential {
  token: string | undefined;
  cert: string | undefined;
  key: string | undefined;
  /** Without one, it is good until the API server refuses it. */
  expires: number | undefined;
}

/** Long enough for a person to sign in through a browser. */
const PLUGIN_TIMEOUT_MS = 120_000;

function parseCredential(output: string): PluginCredential | undefined {
  try {
    const status = record(at(JSON.parse(output), 'status'));
    const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(text);
    return token || (cert && key)
      ? { token, cert, key, expires: time(status.expirationTimestamp) }
      : undefined;
  } catch {
    // The parser's message would quote the output, which may hold a secret.
    return undefined;
  }
}

/** `folder` is the kubeconfig's, and `cluster` is what a plugin gets under `provideClusterInfo`. */
export function runPlugin(exec: Json, folder: string, cluster: Json): Promise<PluginCredential> {
  const command = text(exec.command) ?? '';
  const spec = { interactive: false, ...(exec.provideClusterInfo === true && { cluster }) };
  const env = {
    ...process.env,
    ...Object.fromEntries(records(exec.env).map(({ name, value }) => [String(name), text(value) ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec }),
  };
  return new Promise((succeed, reject) => {
    const fail = (why: string) => reject(new Error(`its plugin ${command} ${why}`));
    const child = execFile(
      /[\\/]/.test(command) ? resolve(folder, command) : command,
      list(exec.args).map(String),
      { env, timeout: PLUGIN_TIMEOUT_MS, killSignal: 'SIGKILL' },
      (error, stdout, stderr) => {
        const credential = error ? undefined : parseCredential(stdout);
        const said = (words = '') => words.trim().replaceAll(/\s+/g, ' ').slice(-300);
        if (credential) succeed(credential);
        else if (!error) fail('printed no credential');
        else if (error.code === 'ENOENT') fail(`is not installed. ${said(text(exec.installHint))}`);
        else if (error.killed) fail(`did not finish in ${PLUGIN_TIMEOUT_MS / 1000} seconds. ${said(stderr)}`);
        else fail(`failed with ${error.code ?? error.signal}. ${said(stderr)}`);
      },
    );
    child.stdin?.end();
    // A plugin may print a link or a code to sign in with.
    if (process.stderr.isTTY) child.stderr?.pipe(process.stderr);
  });
}
