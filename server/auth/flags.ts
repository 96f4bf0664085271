export const AUTH_MODES = ['none', 'token', 'oidc', 'proxy'] as const;

export const MAX_SESSION_SECONDS = 30 * 86_400;

export const AUTH_DEFAULTS = {
  sessionSeconds: 12 * 3600,
  oidcUserClaim: 'email',
  oidcGroupsClaim: 'groups',
  proxyUserHeader: 'X-Forwarded-User',
  proxyGroupsHeader: 'X-Forwarded-Groups',
};

export interface AuthFlags extends Partial<typeof AUTH_DEFAULTS> {
  auth: (typeof AUTH_MODES)[number];
  basePath: string;
  namespaces?: string[];
  leaseNamespace?: string;
  allowUids?: number[];
  publicUrl?: string;
  sessionSecretFile?: string;
  signOutConfigmap?: { namespace: string; name: string };
  userPrefix?: string;
  groupPrefix?: string;
  onlyGroups?: string[];
  delegateUser?: string;
  onlyUsers?: string[];
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcClientSecretFile?: string;
  oidcScopes?: string[];
  oidcPrompt?: string;
  proxyTrusted?: string[];
  proxySecretFile?: string;
  proxySignOutUrl?: string;
}
