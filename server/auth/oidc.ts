import { LRUCache } from 'lru-cache';
import { HttpError } from '../http/problem';
import type { Log } from '../log';
import type { Attempt, Grant, OidcProvider } from './oidc-provider';
import type { Sessions } from './sessions';
import { sendSignInPage } from './sign-in-page';
import { hasStatusCode, signInNeeded, type SignInMethod } from './signed-in';
import { redirect, type PublicSite } from './site';

const ATTEMPT_MS = 600_000;
/** For as long as requests with the old cookie may still arrive. */
const SHARE_REFRESH_MS = 30_000;

/** One cookie per attempt, so that several tabs can sign in at once. */
const attemptCookie = (state: string) => `gatehouse-sign-in-${state.slice(0, 8)}`;

/** The authorization code flow with PKCE. The session holds the user's names and the refresh token. */
export function oidcMethod(
  provider: OidcProvider,
  sessions: Sessions<Grant>,
  site: PublicSite,
  log: Log,
): SignInMethod {
  // A provider that rotates refresh tokens takes a second use for theft, so all tabs share one refresh.
  const refreshes = new LRUCache<string, Grant, { grant: Grant; refreshToken: string }>({
    max: 1000,
    ttl: SHARE_REFRESH_MS,
    fetchMethod: (_key, _stale, { context }) => provider.refresh(context.grant, context.refreshToken),
  });

  return {
    async identify(request, response) {
      const session = await sessions.read(request);
      if (!session) throw signInNeeded('Sign in first.');
      const { data: grant } = session;
      const { refreshToken, expires } = grant;
      if (expires > Date.now()) return grant;
      // An open stream cannot set a cookie. It ends, and its reconnect refreshes.
      if (!response || !refreshToken) throw signInNeeded('Your session has ended.');
      const renewed = await refreshes
        .forceFetch(`${session.id} ${expires}`, { context: { grant, refreshToken } })
        .catch(async (error: unknown) => {
          if (!hasStatusCode(error, 401) && !hasStatusCode(error, 403)) throw error;
          await sessions.end(response);
          throw signInNeeded(error.message);
        });
      await sessions.save(response, { ...session, data: renewed });
      return renewed;
    },
    routes: {
      async 'GET /auth/sign-in'(response, query) {
        const { url, attempt } = await provider.begin(
          `${site.originOf(response.req)}${site.basePath}/auth/callback`,
        );
        const remembered = { ...attempt, next: site.pageAfterSignIn(query.get('next')) };
        await sessions.cookies.write(
          response,
          attemptCookie(attempt.state),
          remembered,
          Date.now() + ATTEMPT_MS,
        );
        redirect(response, url.href);
      },
      async 'GET /auth/callback'(response, query) {
        const cookie = attemptCookie(query.get('state') ?? '');
        const attempt = await sessions.cookies.read<Attempt & { next: string }>(response.req, cookie);
        if (!attempt) throw new HttpError(400, 'This sign-in has expired, or began in another browser.');
        sessions.cookies.clear(response, cookie);
        const grant = await provider.finish(attempt, query);
        await sessions.begin(response, grant);
        log.info({ user: grant.user.name }, 'signed in');
        redirect(response, attempt.next);
      },
      async 'POST /auth/sign-out'(response) {
        const grant = await sessions.end(response);
        if (grant?.refreshToken) await provider.revoke(grant.refreshToken);
        redirect(response, `${site.basePath}/auth/signed-out`);
      },
      async 'GET /auth/signed-out'(response) {
        const href = await provider.signOutUrl();
        sendSignInPage(response, 200, {
          title: 'Signed out',
          text: 'You have left Gatehouse. You may still be signed in at your identity provider.',
          links: [
            { label: 'Sign in again', href: site.signInPath(site.home) },
            ...(href ? [{ label: 'Sign out of the identity provider too', href }] : []),
          ],
        });
      },
    },
  };
}
