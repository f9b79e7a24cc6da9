import { expect, test } from 'vitest';
import { isOlderThan, parseLastmod } from './lastmod.ts';

test.each([
  '2026',
  '2026-08',
  '2024-02-29',
  '2026-08-31',
  '2026-08-01T10:00+02:00',
  '2026-08-01T10:00:00.1234567Z',
])('keeps %s as published', (text) => {
  expect(parseLastmod(text)).toBe(text);
});

test.each([
  ['2026-08-01 10:00:00', '2026-08-01T10:00:00Z'],
  ['2026-08-01T10:00:00+0200', '2026-08-01T10:00:00+02:00'],
  ['2026-08-01 9:05:00 UTC', '2026-08-01T09:05:00Z'],
  ['2026/8/1', '2026-08-01'],
  ['20260801', '2026-08-01'],
  ['01.08.2026', '2026-08-01'],
  ['08/13/2026', '2026-08-13'],
  ['13/08/2026', '2026-08-13'],
  ['Sat, 01 Aug 2026 10:00:00 +0200', '2026-08-01T08:00:00Z'],
  ['Sat, 01 Aug 26 10:00:00 EST', '2026-08-01T15:00:00Z'],
  ['Sat, 01 Aug 2026 10:00:00 CEST', '2026-08-01'],
  ['August 1, 2026', '2026-08-01'],
  ['1785578400', '2026-08-01T10:00:00Z'],
])('parses %s as %s', (text, expected) => {
  expect(parseLastmod(text)).toBe(expected);
});

test.each([
  '0000-00-00',
  '0001-01-01T00:00:00',
  '-0001-11-30T00:00:00+00:00',
  '2026-02-30',
  '2026-13-01',
  '01/02/2026',
  'None',
  'May 5',
  'version 2026',
])('returns undefined for %s', (text) => {
  expect(parseLastmod(text)).toBeUndefined();
});

test('isOlderThan requires the entire period to precede sinceMs', () => {
  const sinceMs = Date.parse('2026-08-15T12:00:00Z');
  const dates = [
    '2025',
    '2026-07',
    '2026-08-14',
    '2026-08-15T11:59',
    '2026',
    '2026-08',
    '2026-08-15',
    '2026-08-15T12:00',
  ];
  expect(dates.filter((date) => isOlderThan(date, sinceMs))).toEqual(dates.slice(0, 4));
});
