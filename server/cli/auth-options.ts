import { InvalidArgumentError, type Command } from 'commander';
import { AUTH_DEFAULTS, AUTH_MODES, MAX_SESSION_SECONDS } from '../auth/flags';
import { numberUpTo, option } from './options';

const MAX_UID = 2 ** 32 - 2;

const listSplitAt = (separator: RegExp) => (text: string) => {
  const items = text.split(separator).flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError('The list is empty.');
  return items;
};

function sessionSeconds(text: string): number {
  const seconds = numberUpTo('--session-seconds', MAX_SESSION_SECONDS)(text);
  if (seconds === 0) throw new InvalidArgumentError('A session must last at least a second.');
  return seconds;
}

const uids = (text: string) => listSplitAt(/,/)(text).map(numberUpTo('--allow-uids', MAX_UID));

function namespacedName(text: string) {
  const [, namespace, name] = /^([a-z0-9][a-z0-9-]*)\/([a-z0-9][a-z0-9.-]*)$/.exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('Give it as namespace/name.');
  return { namespace, name };
}

const options = () => [
  option('--auth <mode>', 'how users sign in').choices(AUTH_MODES).default('none'),
  option('--allow-uids <numbers>', 'without sign-in, also answer these accounts of this machine').argParser(
    uids,
  ),
  option('--public-url <url>', 'where browsers reach Gatehouse (default: from Host and X-Forwarded-*)'),
  option('--session-secret-file <file>', 'key for session cookies; or set GATEHOUSE_SESSION_SECRET'),
  option('--session-seconds <number>', 'longest life of a session')
    .default(AUTH_DEFAULTS.sessionSeconds)
    .argParser(sessionSeconds),
  option(
    '--sign-out-configmap <namespace/name>',
    'where replicas share sign-outs (default: gatehouse-sign-outs, in --lease-namespace or kube-system)',
  ).argParser(namespacedName),
  option('--user-prefix <text>', 'put before claimed user names (default: "oidc:" or "proxy:")'),
  option('--group-prefix <text>', 'put before claimed group names (default: "oidc:" or "proxy:")'),
  option('--only-groups <names>', 'drop every other claimed group; give them with their prefix').argParser(
    listSplitAt(/,/),
  ),
  option('--delegate-user <name>', 'impersonate no names but this one, --only-users and --only-groups'),
  option('--only-users <names>', 'who acts under their own name, and not as --delegate-user').argParser(
    listSplitAt(/,/),
  ),
  option('--oidc-issuer <url>', "the OpenID provider's issuer"),
  option('--oidc-client-id <id>', 'client ID at the provider'),
  option('--oidc-client-secret-file <file>', 'client secret; or set GATEHOUSE_OIDC_CLIENT_SECRET'),
  option(
    '--oidc-scopes <names>',
    'scopes to ask for (default: email, profile, groups and offline_access, where offered)',
  ).argParser(listSplitAt(/[\s,]/)),
  option('--oidc-prompt <value>', 'the prompt parameter, such as consent (default: none is sent)'),
  option('--oidc-user-claim <name>', 'claim that names the user').default(AUTH_DEFAULTS.oidcUserClaim),
  option('--oidc-groups-claim <name>', 'claim that lists groups').default(AUTH_DEFAULTS.oidcGroupsClaim),
  option('--proxy-trusted <ranges>', 'addresses or CIDR ranges of the proxy').argParser(listSplitAt(/,/)),
  option(
    '--proxy-secret-file <file>',
    'what the proxy sends as X-Gatehouse-Proxy-Secret; or set GATEHOUSE_PROXY_SECRET',
  ),
  option('--proxy-user-header <name>', 'header that names the user').default(AUTH_DEFAULTS.proxyUserHeader),
  option('--proxy-groups-header <name>', 'header that lists groups').default(AUTH_DEFAULTS.proxyGroupsHeader),
  option('--proxy-sign-out-url <url>', 'where "Sign out" leads, such as /oauth2/sign_out'),
];

export const withAuthFlags = (command: Command) =>
  options().reduce((extended, flag) => extended.addOption(flag.helpGroup('Sign-in:')), command);
