import { planFor, type JobAction } from '@/model/actions/job-plan';
import { JOB_ACTIONS, type Change, type Offer } from '@/model/api/actions';
import { JOBS, apiGroup } from '@/model/resources';
import type { Judged } from '@/model/verdict/judge';
import { describePermission, isAllowed, type Permission } from '../kube/access-review';
import type { Cluster } from '../source/source';
import type { Actions, Actor } from './actions';

type Need = Pick<Change, 'apiVersion' | 'kind' | 'verb' | 'subresource'> & { name?: string };

const RECREATE_NEEDS = (['create', 'delete', 'patch'] as const).map((verb): Need => ({ ...JOBS, verb }));

/** What each action would say about this job, and which right the user lacks for it. For showing buttons, never for enforcing. */
export async function offersFor(
  { row, subject }: Judged,
  actor: Actor,
  actions: Actions,
  cluster: Cluster,
): Promise<Offer[]> {
  const { namespace } = row;
  const context = actions.planContext(namespace, actor.viewer);
  const answers = new Map<string, Promise<boolean>>();
  const allowed = (permission: Permission) => {
    const key = JSON.stringify(permission);
    answers.set(key, answers.get(key) ?? isAllowed(actor.client, permission));
    return answers.get(key);
  };
  const permissionFor = async ({
    verb,
    subresource,
    name,
    ...kind
  }: Need): Promise<Permission | undefined> => {
    const type = await cluster.typeOf(kind);
    return (
      type && { verb, group: apiGroup(type.apiVersion), resource: type.plural, subresource, namespace, name }
    );
  };
  const specs = JOB_ACTIONS.flatMap((action): JobAction[] =>
    action === 'release-gate' ? row.gates.map((gate) => ({ action, gate })) : [{ action }],
  );
  return Promise.all(
    specs.map(async (spec): Promise<Offer> => {
      const { action, gate } = spec;
      const plan = planFor(spec, subject, context);
      if (plan.outcome !== 'changes') return { action, gate, refusal: plan.message, missingPermission: null };
      const oneOfEach = new Map(
        plan.changes.map((change) => [`${change.verb} ${change.kind} ${change.subresource}`, change]),
      );
      const needs = await Promise.all(
        (action === 'recreate' ? RECREATE_NEEDS : [...oneOfEach.values()]).map(permissionFor),
      );
      for (const permission of [...needs, gate ? actions.gatePermission(gate, namespace) : undefined]) {
        if (permission && !(await allowed(permission)))
          return { action, gate, refusal: null, missingPermission: describePermission(permission) };
      }
      return { action, gate, refusal: null, missingPermission: null };
    }),
  );
}
