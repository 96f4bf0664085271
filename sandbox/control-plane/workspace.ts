import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SandboxError } from '../error';
import { until } from '../poll';

// Both scripts wait for their standard input to close. The kernel closes it however we die, even by SIGKILL.
const RUN_WHILE_WE_LIVE = `
exec 3<&0
"$@" 3<&- &
program=$!
(read -r _ <&3; kill -KILL $program) &
watcher=$!
wait $program
kill $watcher 2>/dev/null
wait`;
const REMOVE_WHEN_WE_DIE = 'read -r _; rm -rf "$1" || { sleep 1; rm -rf "$1"; }';

export interface Daemon {
  /** Waits for `check`, and fails with the end of the log as soon as the program exits. */
  ready(check: () => Promise<boolean>): Promise<void>;
  stop(): Promise<void>;
}

/** A private temporary folder and the programs that run in it. Neither outlives this process. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), 'gatehouse-sandbox-'));
  private readonly janitor = this.shell('janitor', REMOVE_WHEN_WE_DIE, [this.dir]);
  private readonly daemons: Daemon[] = [];

  /** Output goes to `<name>.log` in the folder. */
  run(name: string, program: string, args: string[]): Daemon {
    const daemon = this.shell(name, RUN_WHILE_WE_LIVE, [program, ...args]);
    this.daemons.push(daemon);
    return daemon;
  }

  async remove(): Promise<void> {
    await Promise.all(this.daemons.map((daemon) => daemon.stop()));
    await this.janitor.stop();
  }

  private shell(name: string, script: string, args: string[]): Daemon {
    const logFile = join(this.dir, `${name}.log`);
    const log = openSync(logFile, 'a');
    const child = spawn('/bin/sh', ['-c', script, name, ...args], {
      stdio: ['pipe', log, log],
      // Out of our process group, so that Ctrl-C reaches us alone.
      detached: true,
      // No KUBECONFIG, proxy or ETCD_* setting of the user's reaches the programs.
      env: { NODE_ENV: 'production', PATH: process.env.PATH, HOME: this.dir, TMPDIR: this.dir },
    });
    closeSync(log);
    let running = true;
    const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
      running = false;
    });
    return {
      ready: (check) =>
        until(name, () => {
          if (running) return check();
          const lastLine = readFileSync(logFile, 'utf8').trim().split('\n').at(-1)?.slice(0, 400);
          throw new SandboxError(`The sandbox's ${name} exited: ${lastLine}`);
        }),
      stop: () => {
        child.stdin?.destroy();
        return exited;
      },
    };
  }
}
