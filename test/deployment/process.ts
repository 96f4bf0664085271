import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Starts a Gatehouse command and waits until it says where it serves. */
export async function startProcess(command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const exited = once(child, 'exit');
  let output = '';
  const url = await new Promise((resolve, reject) => {
    for (const pipe of [child.stdout, child.stderr]) {
      pipe.on('data', (chunk) => {
        const [, printed] = /Gatehouse is at ([^\s"]+)["\n]/.exec((output += chunk)) ?? [];
        if (printed) resolve(printed);
      });
    }
    void exited.then(() => reject(new Error(`${command} ended:\n${output}`)), reject);
  });
  return {
    url,
    output: () => output,
    /** Returns the exit code. */
    async stop() {
      child.kill();
      return (await exited)[0];
    },
  };
}
