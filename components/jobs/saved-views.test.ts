import { expect, test } from 'vitest';
import { parseViews, withView } from './saved-views';

test('views are saved, replaced by name and removed', () => {
  const text = withView(withView(withView(null, 'b', 'q=1'), 'a', ''), 'b', 'q=2');
  expect(JSON.parse(text)).toEqual({
    version: 1,
    views: [
      { name: 'a', search: '' },
      { name: 'b', search: 'q=2' },
    ],
  });
  expect(parseViews(withView(text, 'a', null))).toEqual([{ name: 'b', search: 'q=2' }]);
});

test.each(['{"version":2,"views":[]}', '{"version":1,"views":[null]}', 'null', '{'])(
  '%s is never written over',
  (text) => {
    expect(() => withView(text, 'a', '')).toThrow(/cannot read/);
  },
);
