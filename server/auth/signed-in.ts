/** What the three ways of signing in share: the guard, the rights, and the pages under `/auth/`. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { HttpError } from '../http/problem';
import type { KubeClient } from '../kube/client';
import type { Authenticator } from './authenticator';
import { impersonationOf, type ImpersonationLimits } from './impersonation';
import type { Rights } from './rights/rights';
import { sendSignInPage } from './sign-in-page';
import { redirect, type PublicSite } from './site';
import { AUTHENTICATED, type User } from './user';

export interface SignInMethod {
  /** Throws `HttpError` 401 without valid credentials. Without a `token`, the user is impersonated. */
  identify(request: IncomingMessage, response?: ServerResponse): Promise<{ user: User; token?: string }>;
  /** Keyed by method and path, as in `GET /auth/sign-in`. If one fails, "Try again" leads to `next` in its `query`. */
  routes: Record<string, (response: ServerResponse, query: URLSearchParams) => Promise<void> | void>;
}

export const signInNeeded = (message: string) =>
  new HttpError(401, message, { 'WWW-Authenticate': 'Bearer realm="gatehouse"' });

export const hasStatusCode = (error: unknown, status: number): error is HttpError =>
  error instanceof HttpError && error.status === status;

export function signedIn(
  method: SignInMethod,
  site: PublicSite,
  rights: Rights,
  client: KubeClient,
  limits: ImpersonationLimits,
): Authenticator {
  return {
    guard: (request) => site.refuseForeignWrite(request),

    async authenticate(request, response) {
      const { user, token } = await method.identify(request, response);
      const names = { user: user.name, name: user.name };
      if (token) return { ...names, client: client.as({ token }), ...(await rights.of(user)) };
      const impersonate = impersonationOf(user, limits);
      return {
        ...names,
        client: client.as({ impersonate }),
        delegate: impersonate.extra && { user: impersonate.user, groups: impersonate.groups },
        ...(await rights.of({ ...user, groups: [...user.groups, AUTHENTICATED] })),
      };
    },

    async turnAway(request, response, page) {
      const refusal = await method.identify(request, response).then(
        () => undefined,
        (error: unknown) => error,
      );
      if (hasStatusCode(refusal, 401)) redirect(response, site.signInPath(page));
      else if (hasStatusCode(refusal, 403))
        sendSignInPage(response, 403, { title: 'Access denied', problem: refusal.message });
      return response.headersSent;
    },

    async handle(request, response, { pathname, searchParams }) {
      const route = method.routes[`${request.method} ${pathname}`];
      if (!route) throw new HttpError(404, 'There is no such page.');
      try {
        await route(response, searchParams);
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        const href = site.signInPath(site.pageAfterSignIn(searchParams.get('next')));
        const links = [{ label: 'Try again', href }];
        sendSignInPage(response, error.status, { title: 'Sign-in failed', problem: error.message, links });
      }
    },
  };
}
