import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../errors';
import { FACETS, filterParams, JOBS_PARAMS, parseFilter, parseJobsQuery, refuseUnknownParams } from './query';

const parse = (text) => parseJobsQuery(new URLSearchParams(text));

test('equal filters come out equal', () => {
  expect(parse('state=stuck,held&state=held&q=+a+').filter).toEqual({ state: ['held', 'stuck'], q: 'a' });
});

test.each([
  'limit=501',
  'limit=-1',
  'offset=1.5',
  'sort=colour',
  'state=stcuk',
  'idle=maybe',
  'createdAfter=2027-01-02',
])('%s is refused by name', (text) => {
  expect(() => parse(text)).toThrow(text.split('=')[0]);
});

test('every parameter that is read is one that the API accepts', () => {
  const read = new URLSearchParams();
  const note = (name) => read.set(name, '');
  parseJobsQuery({ get: note, getAll: (name) => note(name) ?? [] });
  expect(read.has('wasted')).toBe(true);
  expect(() => refuseUnknownParams(read, JOBS_PARAMS)).not.toThrow();
});

test('any query is refused clearly, or survives a trip through a URL', () => {
  const name = fc.constantFrom(
    ...FACETS,
    'q',
    'holder',
    'idle',
    'sort',
    'limit',
    'offset',
    'createdBefore',
    '__proto__',
  );
  const value = fc.oneof(
    fc.string(),
    fc.constantFrom('held', 'true', '-', '7', 'a,b', '2027-01-02T03:04:05+02:00'),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(name, value), { maxLength: 3 }), (pairs) => {
      let filter;
      try {
        ({ filter } = parseJobsQuery(new URLSearchParams(pairs)));
      } catch (error) {
        return error instanceof UserError;
      }
      expect(parseFilter(new URLSearchParams(filterParams(filter).toString()))).toEqual(filter);
      return true;
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test('any owners come back from a URL as they went in', () => {
  const owner = fc.string({ unit: fc.constantFrom(...'ab/,\\-'.split('')), minLength: 1 });
  fc.assert(
    fc.property(fc.uniqueArray(owner, { minLength: 1 }), (owners) => {
      expect(parseFilter(filterParams({ owner: owners })).owner).toEqual(owners.toSorted());
    }),
    { seed: 11 },
  );
});

test.each([
  ['a.io/x,y', ['a.io/x,y']],
  ['a.io/x,y,b.io/z,-', ['-', 'a.io/x,y', 'b.io/z']],
])('owner=%s needs no escape', (list, owners) => {
  expect(parseFilter(new URLSearchParams({ owner: list })).owner).toEqual(owners);
});
