import { expect, test } from 'vitest';
import { getAge } from './freshness.ts';

test.each([
  ['2026-08-11', 'week'],
  ['2026-09-01', 'future'],
  ['2026-08-01T10:00:00+02:00', 'month'],
  ['2026-06', 'quarter'],
  ['2026', 'year'],
  ['2024-01-01', 'threeYears'],
  ['1970-01-01', 'older'],
  ['soon', 'undated'],
  [undefined, 'undated'],
])('getAge classifies lastmod %s as %s', (lastmod, age) => {
  expect(getAge({ lastmod }, Date.parse('2026-08-10T20:00:00Z'))).toBe(age);
});
