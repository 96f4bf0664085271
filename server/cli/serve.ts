import type { Server } from 'node:http';
import { basename } from 'node:path';
import { UserError } from '@/model/errors';
import { Audit } from '../actions/audit';
import { LabelController } from '../activeness/controller';
import { Leader } from '../activeness/leader';
import { DEFAULT_LEASE_NAMESPACE, findLeaseNamespace } from '../activeness/lease-namespace';
import { createWebhookServer } from '../activeness/webhook';
import type { Authenticator } from '../auth/authenticator';
import { createAuthenticator } from '../auth/create';
import { closeGracefully, listen } from '../http/listen';
import type { Pages } from '../http/pages';
import { createHttpServer } from '../http/server';
import { Streams } from '../http/streams';
import { KubeClient, isLoopback } from '../kube/client';
import { loadCredentials } from '../kube/credentials';
import { createLog, type Log } from '../log';
import { CountedActions } from '../metrics/counted-actions';
import { Metrics } from '../metrics/metrics';
import { readDump } from '../source/dump';
import { dumpSource } from '../source/dump-source';
import { LiveSource, type LiveOptions } from '../source/live-source';
import type { Source } from '../source/source';
import { Reports } from '../views/reports';
import { Tables } from '../views/tables';
import { Topics } from '../views/topics';
import { readGateConfig } from './gate-config';
import type { ServeOptions } from './serve-options';

export interface Running {
  url: string;
  webhookPort: number | undefined;
  metricsPort: number | undefined;
  source: Source;
  stop(): Promise<void>;
}

const SHUTDOWN_MS = 20_000;

function checkCombination(options: ServeOptions): void {
  const writes = options.controller || options.webhookPort !== undefined;
  if (options.auth === 'none' && !isLoopback(options.host)) {
    throw new UserError(
      `Without sign-in anyone could act as you, so --host must be loopback. Choose an --auth mode to bind ${options.host}.`,
    );
  }
  if (writes && options.snapshot)
    throw new UserError('--controller and --webhook-port need a cluster, not --snapshot.');
  if (writes && options.readOnly)
    throw new UserError('--controller and --webhook-port change the cluster, which --read-only forbids.');
  if ((options.webhookPort === undefined) !== (options.webhookCertDir === undefined)) {
    throw new UserError('--webhook-port and --webhook-cert-dir go together.');
  }
}

async function openSource(
  options: ServeOptions,
  client: KubeClient | undefined,
  live: LiveOptions,
): Promise<Source> {
  const { snapshot = '', namespaces } = options;
  const graceMs = options.grace * 1000;
  if (client) return new LiveSource(client, { namespaces, graceMs, ...live }).start();
  return dumpSource(await readDump([snapshot]), {
    name: basename(snapshot),
    graceMs,
    namespaces,
    gates: live.gates,
  });
}

function logStatusChanges(source: Source, log: Log): void {
  let last = '';
  const report = () => {
    const { state, problem, gaps } = source.status();
    const messages = gaps.map(({ message }) => message);
    const current = JSON.stringify([state, problem === undefined, messages]);
    if (current !== last)
      log[problem || gaps.length > 0 ? 'warn' : 'info'](
        { state, problem, gaps: messages },
        `source is ${state}`,
      );
    last = current;
  };
  source.onStatus(report);
  report();
}

/** Puts the server together. `tuning` is for tests that cannot wait for real timeouts. */
export async function serve(options: ServeOptions, pages: Pages, tuning: LiveOptions = {}): Promise<Running> {
  checkCombination(options);
  const { host, basePath, namespaces } = options;
  const log = createLog(options.logLevel);
  const gateConfig = await readGateConfig(options.config);
  const client = options.snapshot ? undefined : new KubeClient(loadCredentials(options));
  const leaseNamespace =
    options.leaseNamespace ??
    (options.controller ? namespaces?.[0] : undefined) ??
    (client ? await findLeaseNamespace(client) : DEFAULT_LEASE_NAMESPACE);
  const source = await openSource(options, client, { leaseNamespace, gates: gateConfig, ...tuning });
  const { store, cluster } = source;
  const reports = new Reports(source, gateConfig, leaseNamespace);
  const audit = cluster && new Audit(cluster.client, log);
  const leader =
    cluster && options.controller
      ? new Leader(cluster.client, { leaseNamespace, namespaces }, log)
      : undefined;
  const streams = new Streams();
  const servers: Server[] = [];
  let auth: Authenticator | undefined;
  let stopping = false;

  async function stop(): Promise<void> {
    stopping = true;
    const closed = servers.map((server) => closeGracefully(server, SHUTDOWN_MS));
    streams.endAll();
    await Promise.all([...closed, leader?.stop()]);
    await audit?.flush();
    auth?.stop?.();
    source.stop();
    cluster?.client.close();
  }

  async function open(server: Server, port: number, flag?: string): Promise<number> {
    servers.push(server);
    return listen(server, host, port, flag);
  }

  try {
    auth = await createAuthenticator(options, source, log);
    const metrics = new Metrics(source, streams, reports);
    const actions =
      cluster && audit && !options.readOnly
        ? new CountedActions(metrics, cluster, store, reports, audit)
        : undefined;
    const services = {
      source,
      tables: new Tables(store),
      topics: new Topics(store),
      reports,
      streams,
      auth,
      actions,
      metrics,
      log,
    };
    const port = await open(createHttpServer(services, { basePath, pages }), options.port);
    const { webhookPort: wanted, webhookCertDir } = options;
    const webhookPort =
      cluster && webhookCertDir && wanted !== undefined
        ? await open(createWebhookServer(webhookCertDir, cluster, log), wanted, '--webhook-port')
        : undefined;
    const metricsPort =
      options.metricsPort === undefined
        ? undefined
        : await open(metrics.createServer(), options.metricsPort, '--metrics-port');
    logStatusChanges(source, log);
    void source.ready.then(() => {
      if (!cluster || stopping) return;
      reports.startHistory();
      if (!leader) return;
      const controller = new LabelController(cluster, store, log);
      leader.start((term) => void controller.lead(term));
    });
    return {
      url: `http://${host.includes(':') ? `[${host}]` : host}:${port}${basePath}`,
      webhookPort,
      metricsPort,
      source,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
