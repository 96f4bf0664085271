import { join } from 'node:path';
import { createCertificate } from '../certificate';
import { freePort, LOOPBACK } from '../loopback';
import { Access, type User } from './access';
import type { Program } from './binaries';
import { apiServerFlags, controllerManagerFlags, etcdFlags, schedulerFlags } from './flags';
import type { Daemon, Workspace } from './workspace';

/** Starts etcd and the API server. Removing the workspace stops them. */
export async function startControlPlane(
  workspace: Workspace,
  locate: (name: Program) => string,
  options: { users?: User[]; apiServerFlags?: string[] },
) {
  const run = (name: Program, args: string[]) => workspace.run(name, locate(name), args);
  const port = await freePort();
  const url = `https://${LOOPBACK}:${port}`;
  const etcdUrl = `http://${LOOPBACK}:${await freePort()}`;
  const etcd = run('etcd', etcdFlags(workspace.dir, etcdUrl, `http://${LOOPBACK}:${await freePort()}`));
  const certificate = await createCertificate(join(workspace.dir, 'pki'));
  const access = new Access(workspace.dir, url, certificate.certFile, options.users ?? []);
  const client = access.clientAs('operator');
  await etcd.ready(async () => (await (await fetch(`${etcdUrl}/health`)).text()).includes('"true"'));

  let apiServer: Daemon | undefined;
  async function startApiServer(): Promise<void> {
    apiServer ??= run('kube-apiserver', [
      ...apiServerFlags(port, etcdUrl, certificate, access),
      ...(options.apiServerFlags ?? []),
    ]);
    await apiServer.ready(async () => {
      await client.bytes(await client.open('GET', '/readyz'));
      return Boolean(await client.get('/api/v1/namespaces/default'));
    });
  }
  await startApiServer();

  return {
    url,
    etcdUrl,
    certificate,
    access,
    client,
    startApiServer,
    stopApiServer: async () => {
      await apiServer?.stop();
      apiServer = undefined;
    },
    startControllers: async () => {
      const manager = run('kube-controller-manager', controllerManagerFlags(access));
      run('kube-scheduler', schedulerFlags(access));
      // The aggregated roles are empty until the controller manager has filled them.
      const viewRole = '/apis/rbac.authorization.k8s.io/v1/clusterroles/view';
      await manager.ready(async () =>
        Boolean((await client.get<{ rules?: unknown[] }>(viewRole)).rules?.length),
      );
    },
  };
}
