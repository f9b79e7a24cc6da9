import {
  createValidationError,
  MIN_CHECK_INTERVAL_MINUTES,
  type Schedule,
} from '@mapmill/contracts';
import { CronExpressionParser, type CronExpression } from 'cron-parser';
import { normalizeCron } from './normalize-cron.ts';

const CRON_FIELDS = 5;
const MINUTES_PER_DAY = 24 * 60;

/** Throws `INVALID_ATTRIBUTES` with the field's name if `schedule` is invalid. */
export function validateSchedule(schedule: Schedule): void {
  const violations = [
    { field: 'schedule.cron', message: getCronError(schedule.cron) },
    { field: 'schedule.timezone', message: getTimezoneError(schedule.timezone) },
  ].filter(({ message }) => message !== '');
  if (violations.length > 0) throw createValidationError(violations);
}

/** The first due time after `after`. */
export function getNextDueTime(schedule: Schedule, after: Date): Date {
  return parse(schedule, after).next().toDate();
}

/** The due time that follows a check which was due at `due`. Times missed by `now` are skipped. */
export function getDueTimeAfterCheck(schedule: Schedule, due: Date, now: Date): Date {
  // Computed from `now`, a late check in the hour that DST repeats would be due twice.
  const following = getNextDueTime(schedule, due);
  return following > now ? following : getNextDueTime(schedule, now);
}

function parse({ cron, timezone }: Schedule, currentDate = new Date()): CronExpression {
  // Without a seed, an `H` field would take a new value at each call.
  return CronExpressionParser.parse(normalizeCron(cron), {
    tz: timezone,
    currentDate,
    hashSeed: cron,
  });
}

function getCronError(cron: string): string {
  const tooFrequent = `must leave at least ${MIN_CHECK_INTERVAL_MINUTES} minutes between checks`;
  if (!cron.startsWith('@') && cron.split(/\s+/).length !== CRON_FIELDS) {
    return 'must have five fields (minute, hour, day, month, weekday), such as "0 6 * * *"';
  }
  try {
    const expression = parse({ cron, timezone: 'UTC' });
    // Throws for an impossible date, such as 30 February.
    expression.next();
    return getMinIntervalMinutes(expression) < MIN_CHECK_INTERVAL_MINUTES ? tooFrequent : '';
  } catch (error) {
    return `is not a valid cron expression (${(error as Error).message})`;
  }
}

function getMinIntervalMinutes({ fields }: CronExpression): number {
  const times = fields.hour.values.flatMap((hour) =>
    fields.minute.values.map((minute) => hour * 60 + minute),
  );
  const tomorrow = Math.min(...times) + MINUTES_PER_DAY;
  return Math.min(...times.map((time, index) => (times[index + 1] ?? tomorrow) - time));
}

function getTimezoneError(timeZone: string): string {
  try {
    new Date().toLocaleString('en', { timeZone });
    return '';
  } catch {
    return 'must be an IANA time zone, such as "Europe/Berlin"';
  }
}
