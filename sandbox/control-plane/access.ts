import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { loadCredentials } from '@/server/kube/credentials';
import { KubeClient } from '@/server/kube/client';

export interface User {
  name: string;
  groups?: string[];
}

/** Who may talk to the sandbox's API server: its token file, its signing key, and kubeconfigs for clients. */
export class Access {
  readonly tokenFile: string;
  readonly signingKeyFile: string;
  readonly kubeconfig: string;
  private readonly tokens = new Map<string, string>();
  private readonly clients: KubeClient[] = [];

  constructor(
    private readonly dir: string,
    private readonly url: string,
    private readonly caFile: string,
    users: User[],
  ) {
    const lines = [{ name: 'admin', groups: ['system:masters'] }, ...users].map(({ name, groups = [] }) => {
      const token = randomUUID();
      this.tokens.set(name, token);
      const fields = [token, name, name, ...(groups.length > 0 ? [groups.join(',')] : [])];
      return fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',');
    });
    this.tokenFile = this.write('tokens.csv', lines.join('\n'));
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    this.signingKeyFile = this.write(
      'service-account.key',
      privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
    );
    this.kubeconfig = this.kubeconfigFor({ token: this.tokenOf('admin') });
  }

  tokenOf(user: string): string {
    const token = this.tokens.get(user);
    if (!token) throw new Error(`The sandbox has no user "${user}". Name it in the option "users".`);
    return token;
  }

  kubeconfigFor({ token, server = this.url }: { token: string; server?: string }): string {
    const trust = server.startsWith('https:')
      ? { 'certificate-authority': this.caFile }
      : { 'insecure-skip-tls-verify': true };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'sandbox',
      clusters: [{ name: 'sandbox', cluster: { server, ...trust } }],
      users: [{ name: 'sandbox', user: { token } }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user: 'sandbox' } }],
    };
    return this.write(`kubeconfig-${randomUUID().slice(0, 8)}`, dump(config));
  }

  /** An administrator's client that writes as this field manager. */
  clientAs(fieldManager: string): KubeClient {
    const client = new KubeClient(loadCredentials({ kubeconfig: this.kubeconfig }), fieldManager);
    this.clients.push(client);
    return client;
  }

  closeClients(): void {
    for (const client of this.clients) client.close();
  }

  private write(name: string, text: string): string {
    const file = join(this.dir, name);
    writeFileSync(file, text, { mode: 0o600 });
    return file;
  }
}
