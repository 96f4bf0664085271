/** `npm run soak -- [--minutes 30] [--seed 1]`, on the built bin. See docs/reliability.md. */
import { parseArgs } from 'node:util';
import { startSandbox } from '@/sandbox/sandbox';
import { startBin } from './bin';
import { startProxy } from './proxy';
import { SOAK_GRACE_SECONDS, soak } from './soak';

const MAX_GROWTH = 0.1;
const MIN_SAMPLES = 12;

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '30' }, seed: { type: 'string', default: '1' } },
});
const minutes = Number(values.minutes);
if (!(minutes > 0)) throw new Error('--minutes must be a number above 0.');

const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The first third is warm-up. The last third must not lie much above the second. */
function judgeMemory(heaps) {
  if (heaps.length < MIN_SAMPLES) return console.log('Too few rounds to judge memory.');
  const third = Math.floor(heaps.length / 3);
  const [middle, last] = [heaps.slice(third, 2 * third), heaps.slice(2 * third)].map(median);
  const level = last <= middle * (1 + MAX_GROWTH);
  console.log(
    `Heap: ${mebibytes(middle)} in the second third, ${mebibytes(last)} in the last: ${level ? 'level' : 'growing'}.`,
  );
  if (!level) process.exitCode = 1;
}

const sandbox = await startSandbox({ controllers: false });
const proxy = await startProxy(sandbox);
let server;
try {
  server = await startBin(['--kubeconfig', proxy.kubeconfig, '--grace', String(SOAK_GRACE_SECONDS)]);
  const started = Date.now();
  const heaps = [];
  async function goOn(round, fault) {
    const { heapUsed, rss } = await server.memory();
    const elapsed = (Date.now() - started) / 60_000;
    heaps.push(heapUsed);
    console.log(
      `${elapsed.toFixed(1)} min  round ${round}  heap ${mebibytes(heapUsed)}  rss ${mebibytes(rss)}  ${fault}`,
    );
    return elapsed < minutes;
  }
  const { rounds } = await soak({ sandbox, proxy, url: server.url, seed: values.seed, goOn });
  console.log(`Seed ${values.seed}: equal to a fresh list after each of ${rounds} rounds.`);
  judgeMemory(heaps);
} finally {
  await server?.kill();
  await proxy.stop();
  await sandbox.stop();
}
