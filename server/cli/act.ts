/** `gatehouse hold`, `resume` and `release`: the page's plans and executor, from a terminal. */
import type { ActionResult, ActionSpec } from '@/model/api/actions';
import { filterParams, parseFilter, type Filter } from '@/model/api/query';
import { UserError } from '@/model/errors';
import { refOf, type Row } from '@/model/row';
import { isFinished } from '@/model/verdict/states';
import { compileFilter } from '@/model/views/filter';
import { rowOrder } from '@/model/views/order';
import { Actions } from '../actions/actions';
import { Audit } from '../actions/audit';
import { ownName } from '../auth/none';
import { createLog } from '../log';
import { EVERYTHING } from '../store/viewer';
import { Reports } from '../views/reports';
import { parseName } from './explain';
import { readGateConfig } from './gate-config';
import { DEFAULT_LEASE_NAMESPACE, type ClusterFlags } from './options';
import { connect, readCluster, readClusterFor } from './read-cluster';
import { columns, print, warn } from './terminal';

export interface ActOptions
  extends
    ClusterFlags,
    Partial<Record<'kind' | 'state' | 'reason' | 'owner' | 'queue' | 'gate' | 'search', string>> {
  namespace?: string[];
  all?: boolean;
  dryRun?: boolean;
  comment?: string;
  config?: string;
  leaseNamespace?: string;
  grace: number;
  output: 'table' | 'json';
}

function filterOf({ kind, state, reason, owner, queue, gate, search }: ActOptions): Filter {
  const given = Object.entries({ kind, state, reason, owner, queue, gate, q: search }).filter(
    ([, value]) => value !== undefined,
  );
  const filter = parseFilter(new URLSearchParams(given as string[][]));
  // An unset shell variable must not widen the selection.
  const empty = given.find(([name]) => !filterParams(filter).has(name));
  if (empty) throw new UserError(`The filter ${empty[0] === 'q' ? 'search' : empty[0]} is empty.`);
  return filter;
}

/** Every name must mean exactly one job before anything is changed. */
function pick(wanted: string, rows: readonly Row[]): Row {
  const [row, ...others] = rows.filter(parseName(wanted).matches);
  if (!row)
    throw new UserError(
      `No job is named ${wanted}${rows.length > 0 ? ' among those selected' : ''}. Nothing was changed.`,
    );
  if (others.length > 0) {
    const candidates = [row, ...others].map(({ namespace, kind }) => `a ${kind} in ${namespace}`).join(', ');
    throw new UserError(`${wanted} could be ${candidates}. Add -n, or write KIND/NAME. Nothing was changed.`);
  }
  return row;
}

function report(results: readonly ActionResult[], dryRun: boolean): string {
  const table = columns([
    ['NAMESPACE', 'KIND', 'NAME', 'OUTCOME', 'MESSAGE'],
    ...results.map(({ namespace, kind, name, outcome, message }) => [
      namespace,
      kind,
      name,
      outcome,
      message,
    ]),
  ]);
  const commands = dryRun ? results.flatMap(({ changes }) => changes.map(({ kubectl }) => [kubectl])) : [];
  return commands.length > 0 ? `${table}\n\n${columns(commands)}` : table;
}

/** Returns the exit code. */
export async function act(spec: ActionSpec, names: readonly string[], options: ActOptions): Promise<number> {
  const { gate: gateFilter, ...narrowing } = filterOf(options);
  const gate = spec.action === 'release-gate' ? (names.length > 0 ? undefined : [spec.gate]) : gateFilter;
  if (
    names.length === 0 &&
    !options.all &&
    Object.keys(narrowing).length === 0 &&
    (spec.action === 'release-gate' || !gate)
  ) {
    throw new UserError('Name the jobs, give a filter such as --state or --queue, or pass --all.');
  }
  const gateConfig = await readGateConfig(options.config);
  const leaseNamespace = options.leaseNamespace ?? DEFAULT_LEASE_NAMESPACE;
  const client = connect(options);
  const live = { namespaces: options.namespace, graceMs: options.grace * 1000, leaseNamespace };
  // Only with its kind is a Job's name sure not to be another row's as well.
  const [only] = names.length === 1 && /^jobs?(\.batch)?\//i.test(names[0] ?? '') ? names : [];
  const source = await (only
    ? readClusterFor(parseName(only).name, client, live)
    : readCluster(client, live));
  const fit = compileFilter({ ...narrowing, gate });
  const rows = [...source.store.all()]
    .map(({ row }) => row)
    .filter((row) => fit(row) === 'match')
    .sort(rowOrder('namespace'));
  const chosen =
    names.length > 0
      ? [...new Set(names.map((name) => pick(name, rows)))]
      : rows.filter(({ state }) => !isFinished(state));
  if (chosen.length === 0) {
    warn('No unfinished job matches. Nothing was changed.');
    return 1;
  }
  const audit = new Audit(client, createLog());
  const actions = new Actions(source, source.store, new Reports(source, gateConfig, leaseNamespace), audit);
  const { dryRun = false, comment } = options;
  const results = await actions.run(
    { ...spec, targets: chosen.map(refOf), dryRun, comment },
    { name: await ownName(client), client, viewer: EVERYTHING },
  );
  await audit.flush();
  await print(options.output === 'json' ? JSON.stringify({ results }, null, 2) : report(results, dryRun));
  return results.every(({ outcome }) => ['applied', 'previewed', 'unchanged'].includes(outcome)) ? 0 : 1;
}
