import { expect, test } from 'vitest';
import { claimedUser } from './user';

const BARE = { userPrefix: '', groupPrefix: '' };

test('names get their prefixes, and groups are trimmed, sorted and told once', () => {
  expect(claimedUser('ann', [' b', 'a', '', 'b'], { userPrefix: 'u:', groupPrefix: 'g:' })).toEqual({
    name: 'u:ann',
    groups: ['g:a', 'g:b'],
  });
  expect(claimedUser('ann', ['a', 'b'], { ...BARE, onlyGroups: ['b'] }).groups).toEqual(['b']);
});

test.each([
  ['system:admin', [], { userPrefix: 'u:', groupPrefix: 'g:' }],
  ['ann', ['system:masters'], { userPrefix: 'u:', groupPrefix: 'g:' }],
  ['ann', [' system:masters'], BARE],
  ['ann', ['tem:masters'], { userPrefix: '', groupPrefix: 'sys' }],
  ['ann\nbob', [], BARE],
  [' ', [], BARE],
])('%j with the groups %j is refused', (name, groups, naming) => {
  expect(() => claimedUser(name, groups, naming)).toThrow(expect.objectContaining({ status: 403 }));
});
