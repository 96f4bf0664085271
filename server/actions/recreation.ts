/** The steps of `recreate`. After any failure at least one of the two Jobs exists, and at most one can run. */
import { addressOf, deletion } from '@/model/actions/change';
import type { Changes } from '@/model/actions/plan';
import { copyName, finishRecreation, recreation } from '@/model/actions/recreate';
import type { Change, ChangeResult } from '@/model/api/actions';
import type { Json } from '@/model/objects/fields';
import { slimJob } from '@/model/objects/job';
import type { Job } from '@/model/objects/types';
import { JOBS } from '@/model/resources';
import { summarise, without, type Run, type Verdict } from './execution';

type Original = { namespace: string; name: string; uid: string };

async function readCopy(original: Original, { writer }: Run): Promise<Job | undefined> {
  const whole = await writer.readWhole({ ...JOBS, namespace: original.namespace, name: copyName(original) });
  return whole && slimJob(whole);
}

/** Admission may change the copy on its way in. */
function copyProblem(copy: Job, managedBy: string): string | undefined {
  if (copy.managedBy !== managedBy) return 'This cluster does not keep spec.managedBy as given.';
  if (copy.queue)
    return `This namespace puts every new Job in the queue ${copy.queue}, so the copy could start while the original exists.`;
  return copy.suspended
    ? undefined
    : 'This cluster unsuspends the copy, so it could start while the original exists.';
}

/** For an original that is gone: finishes the copy that an interrupted `recreate` left, if there is one. */
export async function resumeRecreation(original: Original, run: Run): Promise<Verdict | undefined> {
  const copy = await readCopy(original, run);
  if (!copy) return undefined;
  if (copy.recreation?.uid !== original.uid)
    return without('unchanged', `It has already been recreated as ${copy.name}.`);
  const current = await run.writer.read({ ...original, ...JOBS });
  if (current?.type === 'Job' && current.deleting === undefined) return undefined;
  const change = finishRecreation(copy, copy.recreation);
  const { result } = await run.writer.write(change, run.dryRun);
  return summarise(
    { outcome: 'changes', changes: [change], message: `Finishes its copy, ${copy.name}.` },
    [result],
    run.dryRun,
  );
}

export async function recreate(
  job: Job,
  whole: Json,
  managedBy: string,
  plan: Changes,
  run: Run,
): Promise<Verdict> {
  const { writer, dryRun } = run;
  const { create, saved } = recreation(job, whole, managedBy);
  const remove = deletion(job, saved.resourceVersion);
  const results: ChangeResult[] = [];
  const make = async (change: Change, preview = false) => {
    const written = await writer.write(change, preview);
    if (preview === dryRun || written.status !== undefined) results.push(written.result);
    return written;
  };
  const stop = (exists: string): Verdict => {
    const verdict = summarise(plan, results, dryRun);
    return { ...verdict, message: `${verdict.message} ${exists}` };
  };
  const untouched = `${job.name} is untouched.`;
  const bothMayExist = `${job.name} may still exist, and so may its copy ${create.name}, which is suspended and cannot run. Recreate it again to finish.`;

  let copy = await readCopy(job, run);
  if (copy && copy.recreation?.uid !== job.uid)
    return without('conflict', `A Job named ${copy.name} already exists. ${untouched}`);
  // A copy of an older version of the original would lose the edits made since.
  const outdated =
    copy && (copy.recreation?.resourceVersion !== saved.resourceVersion || copyProblem(copy, managedBy));
  if (copy && outdated) {
    if ((await make(deletion(copy), dryRun)).status !== undefined) return stop(bothMayExist);
    copy = undefined;
  }
  if (!copy) {
    const trial = outdated && dryRun ? undefined : await make(create, true);
    if (trial?.status !== undefined) return stop(untouched);
    const problem = trial && copyProblem(trial.read() as Job, managedBy);
    if (problem) return without('refused', `${problem} ${untouched}`);
  }
  if ((await make(remove, true)).status !== undefined) return stop(copy ? bothMayExist : untouched);
  if (dryRun) {
    const finish = finishRecreation(copy ?? { ...job, name: create.name, uid: '(the copy)' }, saved);
    return summarise(plan, [...results, await writer.describe(finish, 'previewed')], true);
  }
  // The copy is finished by a patch, so learn first that the user may make one.
  if (
    (await make({ ...finishRecreation(job, saved), description: 'Check the right to patch Jobs' }, true))
      .status !== undefined
  )
    return stop(untouched);

  if (!copy) {
    const created = await make(create);
    if (created.status !== undefined)
      return stop(created.result.outcome === 'failed' ? bothMayExist : untouched);
    copy = created.read() as Job;
    const problem = copyProblem(copy, managedBy);
    if (problem)
      return {
        ...without(
          'refused',
          `${problem} ${(await make(deletion(copy))).status === undefined ? untouched : `Delete the copy ${copy.name}.`}`,
        ),
        changes: results,
      };
  }
  const removed = await make(remove);
  if (removed.status !== undefined) {
    // Only an original that is known to have changed rules out that another request is using this copy.
    const original =
      removed.status === 409 ? await writer.read(addressOf(job)).catch(() => undefined) : undefined;
    const rolledBack =
      original?.type === 'Job' &&
      original.deleting === undefined &&
      (await make(deletion(copy))).status === undefined;
    return stop(rolledBack ? `It changed meanwhile, so the copy was removed. ${untouched}` : bothMayExist);
  }
  const finished = await make(finishRecreation(copy, saved));
  if (finished.status !== undefined)
    return stop(`${job.name} is gone. Its copy ${copy.name} exists, suspended; resume it to finish.`);
  return summarise(plan, results, false);
}
