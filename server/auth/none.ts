import type { Socket } from 'node:net';
import { HttpError } from '../http/problem';
import { whoAmI } from '../kube/access-review';
import { isLoopback, type KubeClient } from '../kube/client';
import { EVERYTHING } from '../store/viewer';
import type { Authenticator } from './authenticator';
import { peerUid, tellsAccounts } from './local-account';

/** The kubeconfig's user, or its context where the cluster is too old to say. */
export const ownName = async (client: KubeClient) =>
  (await whoAmI(client).catch(() => undefined)) ?? `the user of context ${client.credentials.contextName}`;

/** Whoever is served acts with the kubeconfig's identity, so only this account's programs and our own pages are. */
export async function noAuthentication(
  client: KubeClient | undefined,
  otherUids: readonly number[] = [],
): Promise<Authenticator> {
  const name = client ? await ownName(client) : 'nobody';
  const allowedUids = new Set([process.geteuid?.(), ...otherUids]);
  const peers = new WeakMap<Socket, Promise<number | undefined>>();

  async function refuseOtherAccounts(socket: Socket): Promise<void> {
    if (!peers.has(socket)) peers.set(socket, peerUid(socket));
    const uid = await peers.get(socket);
    if (uid === undefined) throw new HttpError(403, 'The account behind this connection is not known.');
    if (!allowedUids.has(uid)) {
      throw new HttpError(
        403,
        `Without sign-in, Gatehouse answers only to the account that started it, and not to uid ${uid}.`,
      );
    }
  }

  return {
    async guard({ headers: { host = '', origin }, socket }, pathname) {
      // A foreign name that resolves to loopback would make a foreign page our own origin.
      if (!isLoopback(host.toLowerCase().replace(/:\d+$/, '')))
        throw new HttpError(403, 'Without sign-in, Gatehouse answers only to localhost.');
      if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
        throw new HttpError(403, 'The request comes from another origin.');
      }
      // A scraper runs under an account of its own.
      if (tellsAccounts && pathname !== '/metrics') await refuseOtherAccounts(socket);
    },
    authenticate: () => Promise.resolve({ user: null, name, client, viewer: EVERYTHING, access: 'all' }),
  };
}
