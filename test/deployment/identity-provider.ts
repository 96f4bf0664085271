import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { close, listen } from '@/sandbox/loopback';

export const CLIENT = { id: 'gatehouse', secret: 'a secret: with + signs & spaces' };

const LOGIN_FORM =
  '<!doctype html><title>Provider</title><link rel="icon" href="data:,">' +
  '<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>';

/**
 * oidc-provider, with rotating refresh tokens and a login form that asks for no password.
 * `accounts` maps a name to its claims, and may be changed while it runs. By default it stands in for Entra with
 * consent restricted: it refuses `prompt=consent`, and gives refresh tokens without. With `wantsConsent` it gives none without.
 */
export async function startIdentityProvider({
  redirectUris,
  accounts,
  tokenSeconds = 3600,
  wantsConsent = false,
}) {
  const server = createServer();
  const issuer = `http://localhost:${await listen(server)}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const hour = 3600;
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        redirect_uris: redirectUris,
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ['email', 'email_verified'], groups: ['groups'], profile: ['nickname', 'realm'] },
    features: { devInteractions: { enabled: false }, revocation: { enabled: true } },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ...(!wantsConsent && { issueRefreshToken: () => true }),
    ttl: {
      IdToken: tokenSeconds,
      AccessToken: hour,
      RefreshToken: hour,
      Grant: hour,
      Session: hour,
      Interaction: hour,
    },
    findAccount: (_context, sub) =>
      accounts[sub] && { accountId: sub, claims: () => ({ sub, ...accounts[sub] }) },
  });
  const counts = { refreshes: 0, revocations: 0 };
  provider.on(
    'grant.success',
    ({ oidc }) => oidc.params.grant_type === 'refresh_token' && counts.refreshes++,
  );
  provider.on('grant.revoked', () => counts.revocations++);

  async function interact(request, response) {
    const { params, session } = await provider.interactionDetails(request, response);
    const accountId = session?.accountId ?? new URLSearchParams(await text(request)).get('account');
    if (!accountId) return response.writeHead(200, { 'Content-Type': 'text/html' }).end(LOGIN_FORM);
    const deny = (reason) =>
      provider.interactionFinished(request, response, { error: 'access_denied', error_description: reason });
    if (!accounts[accountId]) return deny('no <b>such</b> account');
    if (params.prompt === 'consent' && !wantsConsent) return deny('consent needs an administrator');
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }

  const serveProtocol = provider.callback();
  server.on('request', (request, response) => {
    void (request.url.startsWith('/interaction/') ? interact : serveProtocol)(request, response);
  });
  return { issuer, counts, stop: () => close(server) };
}
