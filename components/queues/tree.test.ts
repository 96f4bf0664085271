import { expect, test } from 'vitest';
import { forestOf, treeLines } from './tree';

const status = (name, pending) => ({
  name,
  uid: name,
  stopPolicy: null,
  inactive: null,
  pending,
  admitted: 0,
});
const cluster = (name, cohort, pending) => ({
  ...status(name, pending),
  cohort,
  strategy: '',
  checks: [],
  quotas: [],
});
const local = (name, clusterQueue, pending) => ({ ...status(name, pending), namespace: 'ns', clusterQueue });
const forest = forestOf({
  kueue: true,
  cohorts: [
    { name: 'org', parent: null, quotas: [] },
    { name: 'lab', parent: 'org', quotas: [] },
  ],
  clusterQueues: [cluster('gpu', 'lab', 5), cluster('cpu', 'org', 2), cluster('alone', null, 0)],
  localQueues: [local('train', 'gpu', 1), local('tune', 'gpu', 1), local('lost', 'hidden', 3)],
  flavors: [],
  checks: [],
  idle: [],
});
const outline = (search, isOpen) =>
  treeLines(forest, search, isOpen).map(
    ({ depth, name, pending }) => `${'.'.repeat(depth)}${name} ${pending}`,
  );

test('cohorts add up their queues, and a LocalQueue shows even without its ClusterQueue', () => {
  expect(outline('', () => true)).toEqual([
    'org 7',
    '.lab 5',
    '..gpu 5',
    '...ns/train 1',
    '...ns/tune 1',
    '.cpu 2',
    'alone 0',
    'hidden 3',
    '.ns/lost 3',
  ]);
});

test('a search keeps the way to a match, and what is under it', () => {
  expect(outline('TUNE', (_, leadsToMatch) => leadsToMatch)).toEqual([
    'org 7',
    '.lab 5',
    '..gpu 5',
    '...ns/tune 1',
  ]);
  expect(outline('hidden', () => true)).toEqual(['hidden 3', '.ns/lost 3']);
});
