import { HttpError } from '../http/problem';
import { whoAmI } from '../kube/access-review';
import { isLoopback, type KubeClient } from '../kube/client';
import { EVERYTHING } from '../store/viewer';
import type { Authenticator } from './authenticator';

/** The kubeconfig's user, or its context where the cluster is too old to say. */
export const ownName = async (client: KubeClient) =>
  (await whoAmI(client).catch(() => undefined)) ?? `the user of context ${client.credentials.contextName}`;

/** Whoever reaches the port acts with the kubeconfig's identity, so only this machine's own pages may. */
export async function noAuthentication(client: KubeClient | undefined): Promise<Authenticator> {
  const name = client ? await ownName(client) : 'nobody';
  return {
    guard({ headers: { host = '', origin } }) {
      // A foreign name that resolves to loopback would make a foreign page our own origin.
      if (!isLoopback(host.toLowerCase().replace(/:\d+$/, '')))
        throw new HttpError(403, 'Without sign-in, Gatehouse answers only to localhost.');
      if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
        throw new HttpError(403, 'The request comes from another origin.');
      }
    },
    authenticate: () => Promise.resolve({ user: null, name, client, viewer: EVERYTHING, access: 'all' }),
  };
}
