export const DAY_MS = 86_400_000;

const relative = new Intl.RelativeTimeFormat('en');
const dateTime = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });
const exactDateTime = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium' });
const date = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });
const utcDay = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** Formats a date and time in the browser's time zone. */
export function formatDateTime(time: string): string {
  return dateTime.format(new Date(time));
}

/** Like `formatDateTime`, with seconds. */
export function formatExactDateTime(time: string): string {
  return exactDateTime.format(new Date(time));
}

/** Formats two `lastmod` values at the lowest precision that distinguishes them. */
export function formatDateChange(before: string, after: string): string {
  const lengths = ['YYYY-MM-DD', 'YYYY-MM-DDThh:mm', 'YYYY-MM-DDThh:mm:ss'].map(
    (form) => form.length,
  );
  const length = lengths.find((end) => before.slice(0, end) !== after.slice(0, end));
  const getZoneOffset = (time: string) => /T.*(Z|[+-][\d:]+)$/.exec(time)?.[1];
  // Times with different zone offsets are comparable only if the offsets are shown.
  const isZoneNeeded = length !== lengths[0] && getZoneOffset(before) !== getZoneOffset(after);
  const truncateTime = (time: string) =>
    time.slice(0, isZoneNeeded ? undefined : length).replace('T', ' ');
  return `${truncateTime(before)} → ${truncateTime(after)}`;
}

/** Formats a UTC day: "Aug 1". */
export function formatUtcDay(day: string): string {
  return utcDay.format(new Date(day));
}

/**
 * Formats a relative time, or a date if it is over 30 days old. Tolerates clock skew with the
 * server.
 */
export function formatAgo(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  if (minutes < 1) return 'just now';
  if (hours < 1) return relative.format(-minutes, 'minute');
  if (days < 1) return relative.format(-hours, 'hour');
  return days <= 30 ? relative.format(-days, 'day') : date.format(new Date(time));
}

/** Formats the duration until a scheduled time, or "any moment" if it is due. */
export function formatUntil(time: string, now: number): string {
  const minutes = Math.round((Date.parse(time) - now) / 60_000);
  const hours = Math.round(minutes / 60);
  if (minutes < 1) return 'any moment';
  if (minutes < 60) return relative.format(minutes, 'minute');
  return hours < 48
    ? relative.format(hours, 'hour')
    : relative.format(Math.round(hours / 24), 'day');
}
