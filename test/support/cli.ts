import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../bin/gatehouse.js', import.meta.url));

/** Runs the built bin, away from the user's own kubeconfig. */
export function gatehouse(args, { env = {}, input = '' } = {}) {
  return new Promise((resolve) => {
    const options = {
      env: { ...process.env, KUBECONFIG: '/nonexistent', KUBERNETES_SERVICE_HOST: '', ...env },
      maxBuffer: 2 ** 28,
    };
    const child = execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
