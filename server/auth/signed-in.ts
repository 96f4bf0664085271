/** What the three ways of signing in share: the guard, the rights, and the pages under `/auth/`. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { HttpError } from '../http/problem';
import type { KubeClient } from '../kube/client';
import type { Authenticator } from './authenticator';
import type { Rights } from './rights/rights';
import { sendSignInPage } from './sign-in-page';
import { redirect, type PublicSite } from './site';
import { AUTHENTICATED, type User } from './user';

export interface SignInMethod {
  /** Throws `HttpError` 401 without valid credentials. Without a `token`, the user is impersonated. */
  identify(request: IncomingMessage, response?: ServerResponse): Promise<{ user: User; token?: string }>;
  /** Keyed by method and path, as in `GET /auth/sign-in`. */
  routes: Record<string, (response: ServerResponse, query: URLSearchParams) => Promise<void> | void>;
}

export const signInNeeded = (message: string) =>
  new HttpError(401, message, { 'WWW-Authenticate': 'Bearer realm="gatehouse"' });

export const hasStatusCode = (error: unknown, status: number): error is HttpError =>
  error instanceof HttpError && error.status === status;

/** A stream keeps the cookies and headers that it began with, so it must now and then come in by the door again. */
const MAX_STREAM_MS = 300_000;

export function signedIn(
  method: SignInMethod,
  site: PublicSite,
  rights: Rights,
  client: KubeClient,
): Authenticator {
  const firstSeen = new WeakMap<IncomingMessage, number>();
  return {
    guard: (request) => site.refuseForeignWrite(request),

    async authenticate(request, response) {
      const { user, token } = await method.identify(request, response);
      if (response && request.url?.includes('/api/v1/stream') && !(token && request.headers.authorization))
        firstSeen.set(request, Date.now());
      if (Date.now() - (firstSeen.get(request) ?? Infinity) > MAX_STREAM_MS) throw signInNeeded('Reconnect.');
      const { name, groups } = user;
      return {
        user: name,
        name,
        client: client.as(token ? { token } : { impersonate: { user: name, groups } }),
        ...(await rights.of(token ? user : { ...user, groups: [...groups, AUTHENTICATED] })),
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
