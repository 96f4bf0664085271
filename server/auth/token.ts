import type { ServerResponse } from 'node:http';
import { readText } from '../http/body';
import type { Log } from '../log';
import { MAX_COOKIE_BYTES } from './sealed-cookies';
import type { Sessions } from './sessions';
import { sendSignInPage } from './sign-in-page';
import { signInNeeded, type SignInMethod } from './signed-in';
import { redirect, type PublicSite } from './site';
import type { TokenReviews } from './token-reviews';

const BEARER = /^Bearer\s+/i;
const REFUSED = 'The cluster does not accept this token. It may have expired.';

/** A Kubernetes token: sent as a bearer token, or pasted once and kept in the session. */
export function tokenMethod(
  reviews: TokenReviews,
  sessions: Sessions<string>,
  site: PublicSite,
  log: Log,
): SignInMethod {
  const showForm = (response: ServerResponse, next: string | null, problem?: string) =>
    sendSignInPage(response, problem ? 401 : 200, {
      title: 'Sign in',
      text: 'Paste a Kubernetes token. You will see and change only what it allows.',
      problem,
      tokenForm: { action: `${site.basePath}/auth/sign-in`, next: site.pageAfterSignIn(next) },
    });

  return {
    async identify(request) {
      const { authorization = '' } = request.headers;
      const token = BEARER.test(authorization)
        ? authorization.replace(BEARER, '')
        : (await sessions.read(request))?.data;
      if (!token) throw signInNeeded('Sign in, or send a token as "Authorization: Bearer".');
      const user = await reviews.userOf(token);
      if (!user) throw signInNeeded(REFUSED);
      return { user, token };
    },
    routes: {
      'GET /auth/sign-in': (response, query) => showForm(response, query.get('next')),
      async 'POST /auth/sign-in'(response) {
        const form = new URLSearchParams(await readText(response.req, 2 * MAX_COOKIE_BYTES));
        // A terminal may have wrapped it.
        const token = (form.get('token') ?? '').trim().replace(BEARER, '').replace(/\s/g, '');
        const user = await reviews.userOf(token);
        if (!user) return showForm(response, form.get('next'), REFUSED);
        await sessions.begin(response, token);
        log.info({ user: user.name }, 'signed in');
        redirect(response, site.pageAfterSignIn(form.get('next')));
      },
      async 'POST /auth/sign-out'(response) {
        await sessions.end(response);
        redirect(response, site.signInPath(site.home));
      },
    },
  };
}
