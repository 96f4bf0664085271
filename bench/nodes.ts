/** The cost of the fourth door: every Pod update changes what a node has free, and so the figures of thousands of rows. */
import type { JobsPage } from '@/model/api/jobs';
import type { Sandbox } from '@/sandbox/sandbox';
import { median, ms, report, size, timed } from './figures';
import { measureLatency } from './latency';
import type { Stored } from './population';
import { download, follow, type Product } from './product';

/** Few, so that the cluster stays full while they end and come back. */
const CHURNED_PODS = 200;

export async function measureNodes(sandbox: Sandbox, product: Product, running: readonly Stored[]) {
  const api = `${product.url}/api/v1`;
  const { facets } = (await (await fetch(`${api}/jobs?limit=0&q=unplaced`)).json()) as JobsPage;
  report(
    'Verdicts on the Pods without a node',
    Object.entries(facets.reason)
      .map(([reason, rows]) => `${rows} ${reason}`)
      .join(', '),
  );
  const page = 'limit=40';
  const took = await median(11, () => timed(() => download(`${api}/nodes?${page}`)));
  report('GET nodes, one page', `${ms(took)}, ${size(await download(`${api}/nodes?${page}`))}`);

  const stride = Math.ceil(running.length / CHURNED_PODS);
  const pods = running.filter((_, index) => index % stride === 0);
  const load = { perSecond: 100, streams: 1, otherPhase: 'Succeeded', samples: 400 };
  await measureLatency(sandbox, product, pods, load);
  const close = await follow(`${api}/stream?limit=0&nodes=${encodeURIComponent(page)}`);
  await measureLatency(sandbox, product, pods, { ...load, label: 'Nodes page open' });
  close();
}
