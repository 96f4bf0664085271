import { expect, test } from 'vitest';
import { FRAMEWORKS } from '../frameworks/frameworks';
import { DOORS } from './doors';
import { FAILURE_CAUSES } from './failure-causes';
import { NOTES } from './notes';
import { REASONS } from './reasons';
import { STATES, STATE_INFO } from './states';

const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

// After changing a reason, `npx vitest run model/verdict/reasons -u` rewrites the page.
test('docs/reasons.md says what the product says', async () => {
  const reasons = Object.entries(REASONS).map(
    ([name, { state, door, duringGrace, meaning, nextStep, actions }]) => [
      `\`${name}\`${duringGrace ? ' †' : ''}`,
      state,
      door,
      meaning,
      nextStep,
      actions.map((action) => `\`${action}\``).join(', '),
    ],
  );
  const page = `# Reasons and their remedies

<!-- Written by model/verdict/reasons.test.ts. -->

A row is the top owner of batch work, under Kueue or not: a Job, or an object of one of the [frameworks](#frameworks),
even before it has a Workload or a Pod. A JobSet is one row, and its Jobs are none. A CronJob's Jobs are rows of their own.

Whatever Kueue admits as a unit is also a row: a Workload's owner of any kind, a pod group, or an unfinished Workload
whose job is gone. So is any other Pod that is gated or names a queue. Where Kueue queues the Pods of a Workflow one by
one, each has its own row beside the Workflow's.

## States

${table(
  ['State', 'Meaning'],
  STATES.map((state) => [`\`${state}\``, STATE_INFO[state].meaning]),
)}

## Doors

${table(
  ['Door', 'Question'],
  Object.entries(DOORS).map(([name, { question }]) => [`\`${name}\``, question]),
)}

## Reasons

A job that has not finished gets the first reason that applies, or else is \`running\`. Where its Pods have different
troubles, one that will not clear by itself goes before one that will. The sentence then says how many Pods have it, and
names one. The holder of a gated job is the gate's [described owner](gates.md), or else the gate's name.

A reason marked † needs its cause to have lasted the grace period (\`--grace\`, 2 minutes). Until then the row is
\`waiting\`, mostly as \`starting\`, \`stopping\` or \`unschedulable\`. A cause without a timestamp counts from when Gatehouse saw it begin. If it was
already there when Gatehouse started, or in a dump, it counts from the earliest moment that the objects allow.

${table(['Reason', 'State', 'Door', 'When', 'Next step', 'Actions'], reasons)}

## Gangs

A gang's Pods need each other, so it is \`running\` only while all of them run. Gangs are:

- the frameworks marked so below, and Kueue's pod groups other than a StatefulSet's
- an Indexed Job whose indexes all run at once, unless it has \`backoffLimitPerIndex\` or one has already succeeded
- a Job whose Pods name a gang scheduler's group

An elastic job runs once it has its minimum: \`elasticPolicy.minReplicas\`, Volcano's \`minAvailable\`, the \`minReplicas\` of
an autoscaling Ray cluster, or Spark's driver and one executor. Pods that wait beyond that are mentioned in its sentence.

## Quota held and wasted

| Field | Meaning |
| --- | --- |
| \`reserved\` | The quota that it holds now: its admission, less the Pods that Kueue has reclaimed |
| \`wasted\` | The part of that which has done no work for longer than the grace period: the share of each Pod that does not run, and all of it while a gang is incomplete. The idle-quota views add this up |
| \`idle\` | It is admitted, and no Pod has run for longer than the grace period |

For example, a Job of four independent Pods of 2 CPUs, one of which cannot pull its image, has \`reserved\` 8 and \`wasted\` 2.
A gang would waste all 8. Either field is \`null\` where the Workload or the Pods that it rests on cannot be seen.

## Failures

A job that failed, or is trying again, has \`failure\`: \`{cause, pod, container, node, exitCode, message}\`. It names the
last Pod to fail. In a gang it names the Pod that brought down the last attempt, and not the peers that exited after it.
A running Gatehouse remembers the failure after the Pod is deleted; after a restart, only the job's own status is left.

${table(
  ['Cause', 'Meaning', 'Next step'],
  Object.entries(FAILURE_CAUSES).map(([name, { meaning, nextStep }]) => [`\`${name}\``, meaning, nextStep]),
)}

## Frameworks

Each is watched wherever the cluster serves it, including after a later installation. Any other kind that owns a
Workload is known by its metadata and that Workload.

${table(
  ['Kind', 'A row', 'Gang', 'Suspended by'],
  FRAMEWORKS.map((framework) => [
    `\`${framework.kind}.${framework.group}\``,
    { always: 'Always', queued: 'Under Kueue', never: "No; it explains its owner's wait" }[framework.row],
    framework.readSpec({ rayClusterSpec: {}, rayClusterConfig: {} }, '').gang ? 'Yes' : '',
    framework.suspend ? `\`${framework.suspend.path.join('.')}\`` : '',
  ]),
)}

## Notes

${table(
  ['Note', 'Meaning'],
  Object.entries(NOTES).map(([name, { explanation }]) => [`\`${name}\``, explanation]),
)}
`;
  await expect(page).toMatchFileSnapshot('../../docs/reasons.md');
});
