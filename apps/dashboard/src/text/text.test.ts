import { expect, test } from 'vitest';
import { decodeEscapes, isHttpUrl, toReadableUrl, formatShortUrl } from './urls.ts';
import { formatBytes, formatDuration } from './numbers.ts';
import { splitNonEmptyLines } from './sentences.ts';
import { formatAgo, formatDateChange, formatUntil } from './times.ts';

test.each([
  'javascript:alert(1)',
  ' javascript:alert(1)//https://example.com',
  'data:text/html,hello',
  '//example.com',
  '/api/v1/session',
])('isHttpUrl rejects %s', (url) => {
  expect(isHttpUrl(url)).toBe(false);
});

test('formatShortUrl removes the scheme and keeps the path', () => {
  expect(formatShortUrl('https://example.com/')).toBe('example.com');
  expect(formatShortUrl('HTTP://example.com/blog/')).toBe('example.com/blog/');
});

test.each([
  ['https://xn--mnchen-3ya.de/%E6%97%A5%E6%9C%AC?q=%c3%a9', 'https://münchen.de/日本?q=é'],
  ['https://example.com/a%2Fb%20c/%E9', 'https://example.com/a%2Fb%20c/%E9'],
  ['https://example.com/%C3%A9%E2%80%AEfdp%E2%80%8B', 'https://example.com/é%E2%80%AEfdp%E2%80%8B'],
  ['https://xn--9999999999a.com/xn--mnchen-3ya', 'https://xn--9999999999a.com/xn--mnchen-3ya'],
])('toReadableUrl decodes %s except for invisible characters', (url, shown) => {
  expect(toReadableUrl(url)).toBe(shown);
});

test.each([
  ['2026-01-01T10:00:00Z', '2026-02-02', '2026-01-01 → 2026-02-02'],
  ['2026-01-01T10:00:00Z', '2026-01-01T11:30:00Z', '2026-01-01 10:00 → 2026-01-01 11:30'],
  ['2026-01-01T10:00:01Z', '2026-01-01T10:00:02Z', '2026-01-01 10:00:01 → 2026-01-01 10:00:02'],
  ['2026-01-01T10:00Z', '2026-01-01T10:00+02:00', '2026-01-01 10:00Z → 2026-01-01 10:00+02:00'],
])('formatDateChange distinguishes %s from %s', (before, after, shown) => {
  expect(formatDateChange(before, after)).toBe(shown);
});

test('formatUntil never formats a scheduled time as past', () => {
  const now = Date.parse('2026-08-10T12:00:00Z');
  expect(formatUntil('2026-08-10T11:59:00Z', now)).toBe('any moment');
  expect(formatUntil('2026-08-11T06:00:00Z', now)).toBe('in 18 hours');
});

test('decodeEscapes decodes valid escapes and keeps malformed ones', () => {
  expect(decodeEscapes('/caf%C3%A9')).toBe('/café');
  expect(decodeEscapes('/100%')).toBe('/100%');
});

test('formatBytes and formatDuration append units', () => {
  expect([0, 1023, 1536, 100 * 1024 ** 2].map(formatBytes)).toEqual([
    '0 B',
    '1,023 B',
    '1.5 KiB',
    '100 MiB',
  ]);
  expect([40, 1240, 59_990, 150_000].map(formatDuration)).toEqual([
    '40 ms',
    '1.2 s',
    '1 min',
    '2 min 30 s',
  ]);
});

test('formatAgo formats a future timestamp as "just now"', () => {
  const now = Date.parse('2026-08-10T12:00:00Z');
  expect(formatAgo('2026-08-10T12:05:00Z', now)).toBe('just now');
  expect(formatAgo('2026-08-10T11:15:00Z', now)).toBe('45 minutes ago');
  expect(formatAgo('2026-08-08T11:00:00Z', now)).toBe('2 days ago');
});

test('splitNonEmptyLines accepts CRLF, CR and LF', () => {
  expect(splitNonEmptyLines('\uFEFFa \r\n\r\n b\rc\n')).toEqual(['a', 'b', 'c']);
});
