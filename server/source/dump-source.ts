import type { Gap } from '@/model/api/stream';
import { KUEUE_GROUP, NO_KUEUE } from '@/model/names';
import { kindIdOf, slim } from '@/model/objects/slim';
import type { Job, Slim } from '@/model/objects/types';
import { apiGroup } from '@/model/resources';
import { isExternal } from '@/model/verdict/facts';
import { Store } from '../store/store';
import type { Dump } from './dump';
import type { Source, SourceStatus } from './source';

/** A dump does not say what it was taken without, so that is read from what it holds. */
function kindsIn(objects: readonly Slim[], jobs: readonly Job[], captured: readonly string[]): Set<string> {
  const kinds = new Set([...captured, ...objects.map(kindIdOf)]);
  // With queues there, no Workloads means none, unless Kueue has evidently started a job.
  const startedByKueue = jobs.some(({ queue, suspended, outcome }) => queue && !suspended && !outcome);
  if ((kinds.has('LocalQueue') || kinds.has('ClusterQueue')) && !startedByKueue && captured.length === 0)
    kinds.add('Workload');
  return kinds;
}

function gapsIn(
  kinds: Set<string>,
  objects: readonly Slim[],
  jobs: readonly Job[],
  withoutKueue: boolean,
): Gap[] {
  const queued = objects.some((object) => object.type !== 'Workload' && 'queue' in object && object.queue);
  const missed = {
    Workload: queued && !withoutKueue,
    Pod: jobs.some((job) => job.active > 0 && !isExternal(job)),
    Job: objects.some((object) => 'controller' in object && object.controller?.kind === 'Job'),
  };
  return Object.entries(missed)
    .filter(([kind, matters]) => matters && !kinds.has(kind))
    .map(([kind]) => ({
      kind,
      cause: 'not-captured',
      message: `The dump was taken without ${kind}s, so verdicts that need them are not given.`,
    }));
}

export interface DumpOptions {
  name: string;
  now?: number | undefined;
  graceMs?: number | undefined;
  namespaces?: readonly string[] | undefined;
}

/** A source whose time stands still. */
export function dumpSource(dump: Dump, { name, now: givenNow, graceMs, namespaces }: DumpOptions): Source {
  const now = givenNow ?? dump.capturedAt ?? Date.now();
  const objects = dump.objects.flatMap((object) => slim(object.raw, object) ?? []);
  const jobs = objects.filter((object) => object.type === 'Job');
  const kinds = kindsIn(objects, jobs, dump.capturedKinds);
  const withoutKueue = kinds.has(NO_KUEUE);
  const store = new Store(() => now, graceMs);
  for (const object of objects)
    if (!namespaces || !object.namespace || namespaces.includes(object.namespace)) store.upsert(object);
  store.setCoverage({ sees: (kind) => kinds.has(kind), withoutKueue });
  store.open();
  const status: SourceStatus = {
    state: 'snapshot',
    staleSince: undefined,
    problem: undefined,
    kubernetesVersion: undefined,
    kueue: dump.objects
      .find(({ apiVersion }) => apiGroup(apiVersion) === KUEUE_GROUP)
      ?.apiVersion.split('/')[1],
    gaps: gapsIn(kinds, objects, jobs, withoutKueue),
  };
  return {
    name,
    store,
    cluster: undefined,
    ready: Promise.resolve(),
    now: () => now,
    status: () => status,
    onStatus: () => () => {},
    stop: () => store.close(),
  };
}
