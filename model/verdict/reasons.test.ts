import { expect, test } from 'vitest';
import { NOTES } from './notes';
import { REASONS } from './reasons';
import { STATES, STATE_INFO } from './states';

const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

// After changing a reason, `npx vitest run model/verdict/reasons -u` rewrites the page.
test('docs/reasons.md says what the product says', async () => {
  const reasons = Object.entries(REASONS).map(
    ([name, { state, duringGrace, meaning, nextStep, actions }]) => [
      `\`${name}\`${duringGrace ? ' †' : ''}`,
      state,
      meaning,
      nextStep,
      actions.map((action) => `\`${action}\``).join(', '),
    ],
  );
  const page = `# Reasons and their remedies

<!-- Written by model/verdict/reasons.test.ts. -->

A row is whatever is admitted as a unit: a Job, a Workload's owner of any kind (JobSet, RayJob, Pod…), a pod group, any
other Pod that is gated or names a queue, or an unfinished Workload whose job is gone.

## States

${table(
  ['State', 'Meaning'],
  STATES.map((state) => [`\`${state}\``, STATE_INFO[state].meaning]),
)}

## Reasons

A job that has not finished gets the first reason that applies, or else is \`running\`.

A reason marked † needs its cause to have lasted the grace period (\`--grace\`, 2 minutes). Until then the row is
\`waiting\`, as \`starting\` or \`stopping\`. A cause without a timestamp counts from when Gatehouse saw it begin. If it was
already there when Gatehouse started, or in a dump, it counts from the earliest moment that the objects allow.

${table(['Reason', 'State', 'When', 'Next step', 'Actions'], reasons)}

## Notes

${table(
  ['Note', 'Meaning'],
  Object.entries(NOTES).map(([name, { explanation }]) => [`\`${name}\``, explanation]),
)}
`;
  await expect(page).toMatchFileSnapshot('../../docs/reasons.md');
});
