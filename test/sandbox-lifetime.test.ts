import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findPrograms } from '@/sandbox/control-plane/binaries';
import { job, namespace, queuePair } from '@/sandbox/samples';
import { SandboxError, startSandbox } from '@/sandbox/sandbox';

const processesIn = (dir) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(dir));

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'gatehouse-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

test('200 Jobs created at once get exactly the quota there is, and stop leaves nothing behind', async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.stop());
  await sandbox.create(namespace('crowd'), queuePair('crowd', 'main', { cpu: 150 }));
  await Promise.all(
    Array.from({ length: 200 }, (_, index) =>
      sandbox.create(job('crowd', `job-${index}`, { queue: 'main' })),
    ),
  );
  const queue = `/apis/kueue.x-k8s.io/${sandbox.kueueVersion}/clusterqueues/crowd-main`;
  const runningPods = () =>
    sandbox.client.get('/api/v1/pods', { query: { fieldSelector: 'status.phase=Running' } });
  await expect
    .poll(async () => (await sandbox.client.get(queue)).status)
    .toMatchObject({ admittedWorkloads: 150, pendingWorkloads: 50 });
  await expect.poll(async () => (await runningPods()).items.length, { interval: 500 }).toBe(150);

  expect(processesIn(sandbox.dir)).not.toEqual([]);
  await sandbox.stop();
  expect(processesIn(sandbox.dir)).toEqual([]);
  expect(existsSync(sandbox.dir)).toBe(false);
});

test('nothing outlives a parent that is killed', async () => {
  const script = `const { startSandbox } = await import('./sandbox/sandbox.ts'); console.log((await startSandbox()).dir);`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type', 'module', '--eval', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void parent.kill('SIGKILL'));
  const dir = String(await once(parent.stdout, 'data')).trim();
  expect(processesIn(dir)).not.toEqual([]);
  parent.kill('SIGKILL');
  await expect.poll(() => processesIn(dir)).toEqual([]);
  expect(existsSync(dir)).toBe(false);
});

test('Kueue can be left out, and its CRDs installed later', async () => {
  const sandbox = await startSandbox({ kueue: false, controllers: false });
  onTestFinished(() => sandbox.stop());
  const workloads = () => sandbox.client.get(`/apis/kueue.x-k8s.io/${sandbox.kueueVersion}/workloads`);
  await expect(workloads()).rejects.toMatchObject({ status: 404 });
  await sandbox.installKueueCrds();
  expect((await workloads()).items).toEqual([]);
});

test('a program that exits is reported in one line', async () => {
  const failure = await startSandbox({ controllers: false, apiServerFlags: ['--no-such-flag'] }).catch(
    (error) => error,
  );
  expect(failure).toBeInstanceOf(SandboxError);
  expect(failure.message).toMatch(/^The sandbox's kube-apiserver exited: .*no-such-flag$/);
});

test('without binaries or an installer, one line says what is missing', async () => {
  const failure = await findPrograms(['etcd'], { PATH: scratch(), XDG_CACHE_HOME: scratch() }).catch(
    (error) => error,
  );
  expect(failure).toBeInstanceOf(SandboxError);
  expect(failure.message).toMatch(/^No control plane: etcd not found .* micromamba, mamba or conda .*$/);
});

test('a failed install says why, and leaves nothing in the cache', async () => {
  const [path, cache] = [scratch(), scratch()];
  writeFileSync(join(path, 'conda'), '#!/bin/sh\necho "no network" >&2\nexit 1\n', { mode: 0o755 });
  await expect(findPrograms(['etcd'], { PATH: path, XDG_CACHE_HOME: cache })).rejects.toThrow(
    /could not install .*: no network$/,
  );
  expect(readdirSync(join(cache, 'gatehouse'))).toEqual([]);
});
