import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { SandboxError } from '../error';

export type Program = 'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler';

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const PACKAGES = ['kubernetes-server=1.34', 'etcd'];

const locate = (name: string, folders: string[]) => folders.map((dir) => join(dir, name)).find(existsSync);

/** Finds the programs in KUBEBUILDER_ASSETS, on PATH or in the cache folder, where it installs them if need be. */
export async function findPrograms(needed: Program[], env = process.env): Promise<(name: Program) => string> {
  const cache = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'gatehouse', 'control-plane');
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const folders = [...(env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : []), ...path, join(cache, 'bin')];
  const missing = needed.filter((name) => !locate(name, folders));
  if (missing.length > 0) {
    const installer = INSTALLERS.map((name) => locate(name, path)).find(Boolean);
    if (!installer) {
      throw new SandboxError(
        `No control plane: ${missing.join(', ')} not found in KUBEBUILDER_ASSETS or PATH, and no micromamba, mamba or conda to install with.`,
      );
    }
    await install(installer, cache, env);
  }
  return (name) => locate(name, folders) ?? name;
}

/** Installs beside the cache folder and then renames, so an interrupted install is never taken for a whole one. */
async function install(installer: string, cache: string, env: NodeJS.ProcessEnv): Promise<void> {
  console.error(`Installing etcd and Kubernetes from conda-forge into ${cache} (once)…`);
  let staging: string | undefined;
  try {
    await mkdir(dirname(cache), { recursive: true });
    staging = await mkdtemp(`${cache}-`);
    const prefix = join(staging, 'env');
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await promisify(execFile)(
      installer,
      ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...PACKAGES],
      { env },
    );
    await rm(cache, { recursive: true, force: true });
    await rename(prefix, cache);
  } catch (error) {
    const lastLine = String(error).trim().split('\n').at(-1);
    throw new SandboxError(
      `No control plane: ${installer} could not install ${PACKAGES.join(' and ')}: ${lastLine}`,
    );
  } finally {
    if (staging) await rm(staging, { recursive: true, force: true });
  }
}
