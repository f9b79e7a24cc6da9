import { expect, test } from 'vitest';
import { fillMissingDays } from './usage-days.ts';

test("fillMissingDays returns 30 days and includes the server's last day despite clock skew", () => {
  const usage = [{ date: '2026-03-01', runs: 2, credits: 1.5 }];
  const days = fillMissingDays(usage, Date.parse('2026-02-28T23:59:00Z'));
  expect(days).toHaveLength(30);
  expect(days[0]).toEqual({ date: '2026-01-31', runs: 0, credits: 0 });
  expect(days.at(-1)).toEqual(usage[0]);
});
