import { createServer, type Server, type ServerResponse } from 'node:http';
import { Counter, Gauge, Registry, collectDefaultMetrics } from 'prom-client';
import type { ActionName, ActionResult } from '@/model/api/actions';
import type { Streams } from '../http/streams';
import type { Source } from '../source/source';
import type { Reports } from '../views/reports';
import { jobMetrics } from './job-metrics';

export class Metrics {
  /** About Gatehouse itself, and safe for anyone to read. */
  private readonly health = new Registry();
  private readonly restricted = new Registry();
  private readonly updateJobs: () => void;
  private readonly actions = new Counter({
    name: 'gatehouse_actions_total',
    help: 'Targets of actions, by action and outcome.',
    labelNames: ['action', 'outcome'],
    registers: [this.restricted],
  });

  constructor(source: Source, streams: Streams, reports: Reports) {
    const gauge = (name: string, help: string, read: () => number | boolean) =>
      new Gauge({
        name: `gatehouse_${name}`,
        help,
        registers: [this.health],
        collect() {
          this.set(Number(read()));
        },
      });
    gauge('ready', '1 once the first lists are in.', () => source.store.isOpen);
    gauge('streams', 'Open event and log streams.', () => streams.size);
    gauge('watch_stale_seconds', 'How long a watch has been failing; 0 while all are live.', () => {
      const { staleSince = source.now() } = source.status();
      return Math.max(source.now() - staleSince, 0) / 1000;
    });
    gauge(
      'watch_lag_seconds',
      "The age of the newest watch event's own timestamp when it arrived.",
      () => (source.status().watchLagMs ?? 0) / 1000,
    );
    gauge('unreadable_kinds', 'Kinds that Gatehouse needs and cannot list.', () =>
      source.status().gaps.reduce((sum, { cause }) => sum + Number(cause !== 'absent'), 0),
    );
    gauge(
      'controller_active',
      '1 while any replica holds the Lease.',
      () => reports.controller() === 'active',
    );
    collectDefaultMetrics({ register: this.restricted });
    this.updateJobs = jobMetrics(source.store, this.restricted);
  }

  countResults(action: ActionName, results: readonly ActionResult[]): void {
    for (const { outcome } of results) this.actions.inc({ action, outcome });
  }

  async send(response: ServerResponse, scope: 'health' | 'all'): Promise<void> {
    if (scope === 'all') this.updateJobs();
    const registries = scope === 'all' ? [this.health, this.restricted] : [this.health];
    const texts = await Promise.all(registries.map((registry) => registry.metrics()));
    response.writeHead(200, { 'Content-Type': this.health.contentType, 'Cache-Control': 'no-store' });
    response.end(texts.join('\n'));
  }

  /** For a port that only the scraper can reach: it asks for no credentials. */
  createServer(): Server {
    return createServer((request, response) => {
      if (request.url?.split('?')[0] !== '/metrics') response.writeHead(404).end();
      else this.send(response, 'all').catch(() => response.writeHead(500).end());
    });
  }
}
