import { expect, test } from 'vitest';
import { toScheduleForm, describeSchedule, toSchedule } from './schedule.ts';

test.each([
  ['0 * * * *', 'Hourly'],
  ['5 * * * *', 'Hourly at :05'],
  ['30 6 * * *', 'Daily at 06:30, Asia/Tokyo'],
  ['0 23 * * 0', 'Sundays at 23:00, Asia/Tokyo'],
  ['0 * * * 1', 'Cron 0 * * * 1, Asia/Tokyo'],
  ['*/15 * * * *', 'Cron */15 * * * *, Asia/Tokyo'],
  ['0 6 1 * *', 'Cron 0 6 1 * *, Asia/Tokyo'],
])('describes %s as "%s" and round-trips it through the form', (cron, words) => {
  const schedule = { cron, timezone: 'Asia/Tokyo' };
  expect(describeSchedule(schedule)).toBe(words);
  expect(toSchedule(toScheduleForm(schedule))).toEqual(schedule);
});
