import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { BlockList, isIPv6 } from 'node:net';
import { UserError } from '@/model/errors';
import { sendSignInPage } from './sign-in-page';
import { signInNeeded, type SignInMethod } from './signed-in';
import { redirect, type PublicSite } from './site';
import { claimedUser, type Naming, type User } from './user';

export interface ProxySettings extends Naming {
  userHeader: string;
  groupsHeader: string;
  /** Addresses or CIDR ranges. */
  trusted: readonly string[] | undefined;
  secret: string | undefined;
  signOutUrl: string | undefined;
}

const SECRET_HEADER = 'x-gatehouse-proxy-secret';

const family = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');
const digest = (text: string) => createHash('sha256').update(text).digest();

/** Node reads header values as Latin-1, and proxies write UTF-8. */
const valuesOf = (request: IncomingMessage, header: string) =>
  (request.headersDistinct[header.toLowerCase()] ?? []).map((value) =>
    Buffer.from(value, 'latin1').toString(),
  );

function addressList(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
    try {
      if (bits === undefined) list.addAddress(address, family(address));
      else list.addSubnet(address, Number(bits), family(address));
    } catch {
      throw new UserError(
        `--proxy-trusted: "${range}" is neither an address nor a range such as 10.0.0.0/8.`,
      );
    }
  }
  return list;
}

/** Identity headers from an authenticating proxy. Where both an address and a secret are set, both must match. */
export function proxyMethod(settings: ProxySettings, site: PublicSite): SignInMethod {
  const { secret, signOutUrl, userHeader, groupsHeader } = settings;
  const trusted = settings.trusted && addressList(settings.trusted);
  if (!trusted && !secret) {
    throw new UserError(
      'Anyone could send identity headers, so --auth proxy needs --proxy-trusted or GATEHOUSE_PROXY_SECRET.',
    );
  }

  function userOf(request: IncomingMessage): User {
    const peer = request.socket.remoteAddress ?? '';
    const fromProxy =
      (!trusted || trusted.check(peer, family(peer))) &&
      (!secret || timingSafeEqual(digest(valuesOf(request, SECRET_HEADER).join()), digest(secret)));
    if (!fromProxy) throw signInNeeded('This request did not come through the sign-in proxy.');
    const [name, ...others] = valuesOf(request, userHeader);
    if (!name || others.length > 0)
      throw signInNeeded(`The proxy must send exactly one ${userHeader} header.`);
    return claimedUser(name, valuesOf(request, groupsHeader).join().split(','), settings);
  }

  return {
    identify: async (request) => ({ user: userOf(request) }),
    routes: {
      // By the time this arrives, the proxy has done the signing in.
      'GET /auth/sign-in'(response, query) {
        userOf(response.req);
        redirect(response, site.pageAfterSignIn(query.get('next')));
      },
      'POST /auth/sign-out'(response) {
        if (signOutUrl) return redirect(response, signOutUrl);
        sendSignInPage(response, 200, {
          title: 'Sign out at the proxy',
          text: 'The proxy in front of Gatehouse keeps your session, and only it can end it.',
          links: [{ label: 'Back to Gatehouse', href: site.home }],
        });
      },
    },
  };
}
