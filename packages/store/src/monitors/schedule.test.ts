import { expect, test } from 'vitest';
import { getDueTimeAfterCheck, getNextDueTime, validateSchedule } from './schedule.ts';

/** The due times after `from`, when each check starts `lateMinutes` after its time. */
function listDueTimes(cron: string, from: string, count: number, lateMinutes = 0): string[] {
  const schedule = { cron, timezone: 'Europe/Berlin' };
  let due = getNextDueTime(schedule, new Date(from));
  return Array.from({ length: count }, () => {
    const formatted = due.toISOString().slice(5, 16);
    due = getDueTimeAfterCheck(schedule, due, new Date(due.getTime() + lateMinutes * 60_000));
    return formatted;
  });
}

test('a daily time skipped by DST is due one hour later, and at its local time afterwards', () => {
  expect(listDueTimes('30 2 * * *', '2027-03-26T12:00Z', 3)).toEqual([
    '03-27T01:30',
    '03-28T01:30',
    '03-29T00:30',
  ]);
});

test.for([0, 40])('a daily time repeated by DST is due once (%i minutes late)', (late) => {
  expect(listDueTimes('30 2 * * *', '2027-10-29T12:00Z', 3, late)).toEqual([
    '10-30T00:30',
    '10-31T00:30',
    '11-01T01:30',
  ]);
});

test('an hourly schedule stays hourly across both DST transitions', () => {
  expect(listDueTimes('@hourly', '2027-03-27T23:30Z', 3)).toEqual([
    '03-28T00:00',
    '03-28T01:00',
    '03-28T02:00',
  ]);
  expect(listDueTimes('@hourly', '2027-10-30T23:30Z', 3)).toEqual([
    '10-31T00:00',
    '10-31T01:00',
    '10-31T02:00',
  ]);
});

test('times that were missed are skipped', () => {
  expect(listDueTimes('@hourly', '2027-01-01T00:30Z', 2, 150)).toEqual([
    '01-01T01:00',
    '01-01T04:00',
  ]);
});

test.for(['*/5 * * * *', '0,58 6 * * *', '0 0 29 2 *', '0 9 * * MON-FRI', '@weekly'])(
  '%s is a valid schedule',
  (cron) => expect(validateSchedule({ cron, timezone: 'America/New_York' })).toBeUndefined(),
);

test.for([
  ['*/4 * * * *', '5 minutes'],
  ['*/7 * * * *', '5 minutes'],
  ['0,58 0,23 * * *', '5 minutes'],
  ['@secondly', '5 minutes'],
  ['* 0 6 * * *', 'five fields'],
  ['daily', 'five fields'],
  ['61 * * * *', 'not a valid'],
  ['0 0 30 2 *', 'not a valid'],
  ['@reboot', 'not a valid'],
] as const)('rejects the cron expression %s', ([cron, reason]) => {
  expect(() => validateSchedule({ cron, timezone: 'UTC' })).toThrow(
    new RegExp(`^schedule.cron: .*${reason}`),
  );
});

test.for([
  ['@midnight', '0 0 * * *'],
  ['@DAILY', '0 0 * * *'],
  ['0 6 * * FRI-SUN', '0 6 * * 0,5,6'],
  ['0 6 * * 5-0', '0 6 * * 0,5,6'],
  ['0 6 * * thu,sat-sun', '0 6 * * 0,4,6'],
  ['0 6 * * SUN-SUN', '0 6 * * 0'],
  ['0 6 * * 0,7', '0 6 * * 0'],
  ['0 6 * * 1-3,2,5-7,0', '0 6 * * 0,1,2,3,5,6'],
  ['*/30,30 6,6 1,1,L JAN,1 *', '0,30 6 1,31 1 *'],
] as const)('%s has the due times of %s', ([cron, equivalent]) => {
  expect(validateSchedule({ cron, timezone: 'UTC' })).toBeUndefined();
  expect(listDueTimes(cron, '2027-01-01T00:00Z', 10)).toEqual(
    listDueTimes(equivalent, '2027-01-01T00:00Z', 10),
  );
});
