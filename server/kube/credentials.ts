import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve as resolvePath } from 'node:path';
import { KubeConfig, type User } from '@kubernetes/client-node';
import { load } from 'js-yaml';
import { at, records, text } from '@/model/objects/fields';
import { UserError, firstLine } from '@/model/errors';

/** The only module that imports @kubernetes/client-node. */
export interface Credentials {
  readonly server: URL;
  readonly contextName: string;
  /** TLS material, headers and, behind `proxy-url`, the agent. Runs exec plugins. */
  requestOptions(): Promise<RequestOptions>;
  /** After a 401: read the kubeconfig again and rerun its plugin. */
  forget(): void;
}

export interface CredentialSource {
  kubeconfig?: string;
  context?: string;
}

const REUSE_MS = 30_000;

/** The library drops kubectl's `tokenFile`, and would send no token. Its in-cluster provider does that job. */
function withTokenFile(user: User, file: string): User {
  const written = records(at(load(readFileSync(file, 'utf8')), 'users')).find(
    ({ name }) => name === user.name,
  );
  const tokenFile = text(at(written, 'user', 'tokenFile'));
  return tokenFile
    ? {
        ...user,
        authProvider: { name: 'tokenFile', config: { tokenFile: resolvePath(dirname(file), tokenFile) } },
      }
    : user;
}

function readKubeConfig({ kubeconfig, context }: CredentialSource): KubeConfig {
  const config = new KubeConfig();
  const candidates = kubeconfig
    ? [kubeconfig]
    : (process.env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const files = candidates.filter((file) => existsSync(file));
  if (files.length === 0) {
    if (kubeconfig || !process.env.KUBERNETES_SERVICE_HOST) {
      throw new UserError(
        `No kubeconfig at ${candidates.join(' or ')}. Name one with --kubeconfig, or try "gatehouse demo".`,
      );
    }
    config.loadFromCluster();
    return config;
  }
  // As in kubectl, the first file to define a name wins.
  for (const file of files) {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file);
      part.users = part.users.map((user) => withTokenFile(user, file));
    } catch (error) {
      throw new UserError(`Cannot read the kubeconfig ${file}: ${firstLine(error)}`);
    }
    config.clusters = [...config.clusters, ...part.clusters];
    config.users = [...config.users, ...part.users];
    config.contexts = [...config.contexts, ...part.contexts];
    config.currentContext ||= part.currentContext;
  }
  if (context) config.setCurrentContext(context);
  if (!config.getContextObject(config.currentContext)) {
    const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
    const problem = config.currentContext ? `no context "${config.currentContext}"` : 'no current context';
    throw new UserError(`The kubeconfig has ${problem}. Choose one with --context (it has: ${known}).`);
  }
  return config;
}

export function loadCredentials(source: CredentialSource = {}): Credentials {
  let config: KubeConfig | undefined = readKubeConfig(source);
  const cluster = config.getCurrentCluster();
  const contextName = config.currentContext;
  if (!cluster || !URL.canParse(cluster.server)) {
    throw new UserError(`The context "${contextName}" names no cluster with a valid server address.`);
  }
  const { server, proxyUrl } = cluster;
  let cached: { options: Promise<RequestOptions>; until: number } | undefined;

  async function resolve(): Promise<RequestOptions> {
    // Pinned, so that "kubectl config use-context" never turns a running server on another cluster.
    config ??= readKubeConfig({ ...source, context: contextName });
    const options: RequestOptions = {};
    try {
      if (config.getCurrentCluster()?.server !== server) throw new Error('it now names another server');
      await config.applyToHTTPSOptions(options);
    } catch (error) {
      cached = config = undefined;
      throw new UserError(`Cannot get credentials for the context "${contextName}": ${firstLine(error)}`);
    }
    if (!proxyUrl) delete options.agent;
    return options;
  }

  return {
    server: new URL(server),
    contextName,
    requestOptions() {
      if (!cached || cached.until < Date.now()) cached = { options: resolve(), until: Date.now() + REUSE_MS };
      return cached.options;
    },
    forget() {
      cached = config = undefined;
    },
  };
}
