/** Rounds of random changes under a random fault. After each, what a stream client holds must equal a fresh list. */
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { openStream } from '../support/gatehouse';
import { prepareChanges } from './changes';
import { comparable, freshRows } from './fresh-list';
import * as faults from './proxy';

/** Past the 90 seconds in which a silent connection must be noticed. */
const PATIENCE_MS = 120_000;
/** No verdict then depends on when it was judged. */
export const SOAK_GRACE_SECONDS = 0;

function seeded(seed) {
  let count = 0;
  return (below) => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() % below;
}

function faultsOf(proxy, pick) {
  const { when, isWatch, refuse, cutAt } = faults;
  const inject = (fault) => () => proxy.inject(fault);
  const oneKind = (fault) => () => {
    const plural = ['jobs', 'pods', 'workloads', 'localqueues'][pick(4)];
    const matches = ({ path }) => path.endsWith(plural);
    proxy.inject(when(matches, fault), matches);
  };
  return {
    'no fault': () => {},
    resets: inject(faults.reset),
    '500s': inject(refuse(500, 'etcdserver: request timed out')),
    '500s for one kind': oneKind(refuse(500, 'etcdserver: request timed out')),
    '403s for one kind': oneKind(refuse(403, 'forbidden')),
    '404s from a proxy': inject(faults.plainText(404, 'default backend - 404')),
    '429s': inject(faults.plainText(429, 'Too many requests', { 'Retry-After': '1' })),
    '410 as a status': inject(when(isWatch, refuse(410, 'too old resource version'))),
    '410 as an event': inject(when(isWatch, faults.errorEvent(410, 'too old resource version'))),
    'cuts inside a line': inject(cutAt((chunk) => chunk.length >> 1)),
    'cuts inside a character': inject(
      when(
        isWatch,
        cutAt((chunk) => chunk.indexOf(0x9f), true),
      ),
    ),
    silence: () => proxy.silence(isWatch),
  };
}

/** The seed fixes the changes and the faults, though not their timing. `goOn(round, fault)` is asked after each round. */
export async function soak({ sandbox, proxy, url, seed, goOn }) {
  const pick = seeded(seed);
  const change = await prepareChanges(sandbox, 'soak', pick);
  const choices = Object.entries(faultsOf(proxy, pick));
  const watch = () => openStream(`${url}/api/v1/stream?limit=500&views=overview,gates,queues`);
  const resident = watch();

  async function expectFresh(stream, context) {
    const deadline = Date.now() + PATIENCE_MS;
    const fresh = await freshRows(sandbox, SOAK_GRACE_SECONDS);
    const held = () => ({
      state: stream.latest.status?.state,
      gaps: stream.latest.status?.gaps,
      total: stream.page?.total,
      rows: comparable(stream.page?.rows ?? []),
    });
    const expected = { state: 'live', gaps: [], total: fresh.length, rows: fresh };
    while (!isDeepStrictEqual(held(), expected)) {
      if (stream.ended) throw new Error(`${context}: the stream ended. Did the server exit?`);
      if (Date.now() > deadline) {
        const only = (one, other) => ({
          ...one,
          rows: one.rows.filter((row) => !other.rows.some((its) => isDeepStrictEqual(row, its))),
        });
        const differences = { client: only(held(), expected), fresh: only(expected, held()) };
        throw new Error(
          `${context}: the client differs from a fresh list.\n${JSON.stringify(differences, null, 2)}`,
        );
      }
      await sleep(50);
    }
    stream.events.length = 0;
  }

  try {
    for (let round = 1; ; round++) {
      const [name, inject] = choices[pick(choices.length)];
      const visitor = watch();
      inject();
      for (let left = 20 + pick(60); left > 0; left--) await change();
      proxy.heal();
      for (let left = pick(20); left > 0; left--) await change();
      const context = `Seed ${seed}, round ${round} (${name})`;
      await Promise.all([resident, visitor].map((stream) => expectFresh(stream, context))).finally(
        visitor.close,
      );
      if (!(await goOn(round, name))) return { rounds: round, rows: resident.page.total };
    }
  } finally {
    resident.close();
  }
}
