import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_IN_ALL, MAX_PER_USER, bounded, firstFreeTime, isSignedOut } from './list';

const HOUR = 3_600_000;
const signOut = (user, began) => ({ user, from: began, to: began, expires: began + 12 * HOUR });

test('no bound brings back a session that has not expired, or keeps anyone from signing in', () => {
  const step = fc.record({ user: fc.constantFrom('a', 'b'), age: fc.nat(11 * HOUR), wait: fc.nat(HOUR / 4) });
  fc.assert(
    fc.property(fc.array(step, { minLength: 60, maxLength: 120 }), (steps) => {
      let [now, list] = [12 * HOUR, []];
      const all = [];
      for (const { user, age, wait } of steps) {
        all.push(signOut(user, (now += wait) - age));
        list = bounded([...list, all.at(-1)], now);
      }
      const unexpired = all.filter(({ expires }) => expires > now);
      expect(unexpired.filter(({ user, from }) => !isSignedOut(list, user, from))).toEqual([]);
      expect(list.length).toBeLessThanOrEqual(2 * MAX_PER_USER);
      expect(isSignedOut(list, 'a', firstFreeTime(list, 'a', now - 6 * HOUR))).toBe(false);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("one user's flood ends nobody else's session", () => {
  const list = bounded(
    Array.from({ length: 2 * MAX_IN_ALL }, (_, index) => signOut('flood', index)),
    0,
  );
  expect([list.length, isSignedOut(list, 'other', 5)]).toEqual([MAX_PER_USER, false]);
});

test('past the limit, the oldest sessions of everyone end, and expired entries go', () => {
  const all = Array.from({ length: MAX_IN_ALL + 100 }, (_, index) => signOut(`user-${index}`, index));
  const list = bounded(all, 0);
  expect(list).toHaveLength(MAX_IN_ALL);
  expect(all.every(({ user, from }) => isSignedOut(list, user, from))).toBe(true);
  expect([isSignedOut(list, 'other', 50), isSignedOut(list, 'other', 500)]).toEqual([true, false]);
  expect(bounded(list, 13 * HOUR)).toEqual([]);
});
