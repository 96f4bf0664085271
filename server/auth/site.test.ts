import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PublicSite } from './site';

test.each(['', '/base'])('under "%s", sign-in leads only to our own pages', (base) => {
  const site = new PublicSite(base, undefined);
  expect(site.pageAfterSignIn(`${base}/gates?q=a%20b`)).toBe(`${base}/gates?q=a%20b`);
  const piece = fc.constantFrom(
    '/',
    '/',
    '\\',
    '.',
    '..',
    '%2e',
    '\t',
    '\n',
    '@',
    ':',
    '?',
    'https:',
    'base',
    'example.org',
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const { origin, pathname } = new URL(
        site.pageAfterSignIn(pieces.join('')),
        'https://own.example/base/auth/sign-in',
      );
      return origin === 'https://own.example' && `${pathname}/`.startsWith(`${base}/`);
    }),
    {
      seed: 1,
      numRuns: 5000,
      examples: [[['/', '.', '/', '/', 'example.org']], [['/', '\\', 'example.org']]],
    },
  );
});
