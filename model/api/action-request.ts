import { z } from 'zod';
import { UserError } from '../errors';
import { JOB_ACTIONS, MAX_TARGETS, QUEUE_ACTIONS, type ActionRequest } from './actions';

const name = z.string().min(1).max(320);

const common = {
  targets: z
    .array(
      z.strictObject({
        namespace: z.string().max(63).default(''),
        kind: name,
        name,
        uid: name.optional(),
        pods: z.array(name).optional(),
      }),
    )
    .min(1)
    .max(MAX_TARGETS),
  dryRun: z.boolean().optional(),
  comment: z.string().max(500).optional(),
};

// Strict, because a misspelt `dryRun` or `uid` that was ignored would change the wrong thing.
const schema = z.discriminatedUnion(
  'action',
  [
    z.strictObject({
      ...common,
      action: z.enum(['hold', 'resume', 'deactivate', 'reactivate', 'delete', 'resume-queue']),
    }),
    z.strictObject({ ...common, action: z.literal('release-gate'), gate: name }),
    z.strictObject({ ...common, action: z.literal('move-queue'), queue: name }),
    z.strictObject({ ...common, action: z.literal('set-priority'), priorityClass: name }),
    z.strictObject({
      ...common,
      action: z.literal('recreate'),
      managedBy: z
        .string()
        .max(63)
        .regex(/^[a-z0-9.-]+\/\S+$/, 'Expected a domain and a path, such as example.com/runner'),
    }),
    z.strictObject({ ...common, action: z.literal('stop-queue'), drain: z.boolean().optional() }),
  ],
  { error: `Expected an object whose action is one of: ${[...JOB_ACTIONS, ...QUEUE_ACTIONS].join(', ')}` },
);

export function firstIssue({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.length ? `${issue.path.join('.')}: ` : ''}${issue?.message}.`;
}

export function parseActionRequest(body: unknown): ActionRequest {
  const result = schema.safeParse(body);
  if (!result.success) throw new UserError(firstIssue(result.error));
  return result.data;
}
