import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPendingMessage } from './pending-message';

const podSet = (name, ...causes) =>
  `couldn't assign flavors to pod set ${name}: ${causes.map(String).sort().join(', ')}`;
const short = (flavor, resource = 'cpu') =>
  `insufficient unused quota for ${resource} in flavor ${flavor}, 2 more needed`;
const tooLarge = (flavor, resource = 'cpu') =>
  `insufficient quota for ${resource} in flavor ${flavor}, previously considered podsets requests (1) + current podset request (8) > maximum capacity (4)`;
const tainted = (flavor) => `untolerated taint {spot true NoSchedule <nil>} in flavor ${flavor}`;
const offering = (...pairs) => pairs.map(([flavor, resource]) => ({ flavor, resource }));

test.each([
  ['one flavor will do', podSet('main', tooLarge('a'), short('b')), 'waiting'],
  ['a tainted flavor beside a full one', podSet('main', tainted('a'), short('b')), 'waiting'],
  [
    'a flavor that is short of one resource and too small in another',
    podSet('main', short('a'), tooLarge('a', 'memory')),
    'never-fits',
  ],
  ['flavors whose names begin alike', podSet('main', tooLarge('a'), short('a-2')), 'waiting'],
  ['too large in one, tainted in the other', podSet('main', tooLarge('a'), tainted('b')), 'never-fits'],
  [
    'taint and affinity',
    podSet('main', tainted('a'), "flavor b doesn't match node affinity"),
    'no-matching-flavor',
  ],
  [
    'one hopeless pod set',
    `${podSet('driver', short('a'))}; ${podSet('workers', tooLarge('a'))}`,
    'never-fits',
  ],
  [
    'the wording of 0.14.0',
    podSet('main', 'insufficient quota for cpu in flavor a, request > maximum capacity (8 > 4)'),
    'never-fits',
  ],
  [
    'a resource that is not offered',
    podSet('main', 'resource nvidia.com/gpu unavailable in ClusterQueue'),
    'never-fits',
  ],
  [
    'no topology support',
    podSet('main', 'Flavor "a" does not support TopologyAwareScheduling'),
    'no-matching-flavor',
  ],
  [
    'a full topology',
    podSet(
      'main',
      tainted('a'),
      'topology "t" allows to fit only 1 out of 2 pod(s). Total nodes: 2; excluded: x',
    ),
    'waiting',
  ],
  [
    'preemption under way',
    `${podSet('main', short('a'))}. Pending the preemption of 1 workload(s)`,
    'waiting',
  ],
  ['a cause that is not understood', podSet('main', tainted('a'), 'flavor b is napping'), 'waiting'],
])('%s', (_, message, outlook) => {
  expect(readPendingMessage(message).outlook).toBe(outlook);
});

test('a flavor of the queue that the message leaves out may still do', () => {
  expect(
    readPendingMessage(podSet('main', tooLarge('b')), offering(['a', 'cpu'], ['b', 'cpu'])).outlook,
  ).toBe('waiting');
});

test('a flavor of another resource is no alternative', () => {
  const message = podSet('main', short('plain'), tooLarge('a100', 'gpu'));
  expect(readPendingMessage(message, offering(['plain', 'cpu'], ['a100', 'gpu'])).outlook).toBe('never-fits');
});

test('no text is hopeless while some flavor is merely short', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom(tooLarge('a'), tainted('b'), '; ', '{', '"'));
  fc.assert(
    fc.property(
      fc.array(piece),
      (pieces) => readPendingMessage(podSet('main', short('roomy'), ...pieces)).outlook === 'waiting',
    ),
    { seed: 3, numRuns: 1000 },
  );
});
