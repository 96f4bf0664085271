import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WorkQueue } from './work-queue';

function queueOf() {
  const running = new Map();
  const work = (key) => new Promise((resolve) => running.set(key, resolve));
  const queue = new WorkQueue(work, () => {}, new AbortController().signal);
  const finish = async (key) => {
    running.get(key)();
    running.delete(key);
    await nextTurn();
    return [...running.keys()];
  };
  return { queue, finish, running: () => [...running.keys()] };
}

test('a tier starts only once those below it have ended', async () => {
  const { queue, finish, running } = queueOf();
  queue.add(Object.entries({ holder: { tier: 2 }, head: { tier: 1 }, a: { tier: 0 }, b: { tier: 0 } }));
  expect([running(), await finish('a'), await finish('b'), await finish('head')]).toEqual([
    ['a', 'b'],
    ['b'],
    ['head'],
    ['holder'],
  ]);
});

test('a lane runs one key at a time, and a key never twice at once', async () => {
  const { queue, finish, running } = queueOf();
  const inLane = { tier: 2, lane: 'queue' };
  queue.add(Object.entries({ first: inLane, second: inLane, free: { tier: 2 } }));
  queue.add([['free', { tier: 2 }]]);
  expect([running(), await finish('first'), await finish('free')]).toEqual([
    ['first', 'free'],
    ['free', 'second'],
    ['second', 'free'],
  ]);
});
