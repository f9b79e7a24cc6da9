import { parseInstant } from '@mapmill/contracts';
import { detach } from './site-text.ts';

const YEAR = String.raw`(?:19[7-9]\d|2\d{3})`;
const MONTH_AND_DAY = String.raw`(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`;
const TIME = String.raw`T(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?:Z|[+-][01]\d:[0-5]\d)?`;
const LEAP_DAY = String.raw`(?:19(?:[79][26]|8[048])|20(?:[02468][048]|[13579][26]))-02-29`;
const W3C_DATE = new RegExp(
  `^(?:(?:${YEAR}-${MONTH_AND_DAY}|${LEAP_DAY})(?:${TIME})?|${YEAR}(?:-(?:0[1-9]|1[0-2]))?)$`,
);

const YEAR_FIRST = /^(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?:(?:T|\s+)(.+))?$/i;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})(?:(?:T|,?\s+)(.+))?$/i;
const TIME_OF_DAY =
  /^(\d\d?):(\d\d)(?::(\d\d)([.,]\d{1,9})?)?\s*(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;
const MONTH_NAME = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const ZONE = /\b(?:UTC?|GMT|[ECMP][SD]T|Z)\b|:\d\d\s*[+-]\d/i;

/**
 * Converts a published date to W3C format. Returns undefined for a placeholder, and for an
 * ambiguous date such as 01/02/2024.
 */
export function parseLastmod(text: string): string | undefined {
  if (W3C_DATE.test(text)) return detach(text);
  if (text.length > 64) return undefined;

  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst)
    return formatDateParts(
      Number(yearFirst[1]),
      Number(yearFirst[3]),
      Number(yearFirst[4]),
      yearFirst[5],
    );
  const yearLast = YEAR_LAST.exec(text);
  if (yearLast) {
    const [first, second] = [Number(yearLast[1]), Number(yearLast[3])];
    const isDayFirst = yearLast[2] === '.' || first > 12 || first === second;
    if (!isDayFirst && second <= 12) return undefined;
    const [day, month] = isDayFirst ? [first, second] : [second, first];
    return formatDateParts(Number(yearLast[4]), month, day, yearLast[5]);
  }
  if (/^1\d{9}$/.test(text)) return formatTimestamp(Number(text) * 1000);
  if (/^1\d{12}$/.test(text)) return formatTimestamp(Number(text));
  return MONTH_NAME.test(text) && /\d{4}|\d\d \d\d?:/.test(text)
    ? parseTextualDate(text)
    : undefined;
}

/**
 * Whether `text` is a valid date under the sitemap protocol, which requires a time zone with a
 * time.
 */
export function isW3cDate(text: string): boolean {
  return W3C_DATE.test(text) && !/T[\d:.]+$/.test(text);
}

/** Whether the entire period of `lastmod` (a year, month, day or instant) precedes `sinceMs`. */
export function isOlderThan(lastmod: string, sinceMs: number): boolean {
  if (lastmod.includes('T')) return parseInstant(lastmod) < sinceMs;
  const [year = 0, month, day] = lastmod.split('-').map(Number);
  if (month === undefined) return Date.UTC(year + 1, 0) <= sinceMs;
  return (
    (day === undefined ? Date.UTC(year, month) : Date.UTC(year, month - 1, day + 1)) <= sinceMs
  );
}

const padTwoDigits = (value: string | number) => String(value).padStart(2, '0');

function formatDateParts(year: number, month: number, day: number, time = ''): string | undefined {
  const date = `${year}-${padTwoDigits(month)}-${padTwoDigits(day)}`;
  if (!formatTimestamp(Date.UTC(year, month - 1, day))?.startsWith(date)) return undefined;
  const timeOfDay = TIME_OF_DAY.exec(time);
  if (!timeOfDay) return date;

  const [, hour = '', minute, second = '00', fraction = '', zoneHour, zoneMinute = '00'] =
    timeOfDay;
  const zone = zoneHour ? `${zoneHour}:${zoneMinute}` : 'Z';
  const instant = `${date}T${padTwoDigits(hour)}:${minute}:${second}${fraction.replace(',', '.')}${zone}`;
  return Number.isNaN(Date.parse(instant)) ? date : instant;
}

function parseTextualDate(text: string): string | undefined {
  // If `Date.parse` does not support the time zone abbreviation, only the date is kept.
  const hasZone = ZONE.test(text);
  const zoneless = text.replace(/(?<=:\d\d)\s+(?![AP]M)[A-Z]{2,5}$/, '');
  const instant = formatTimestamp(Date.parse(hasZone ? text : `${zoneless} UTC`));
  return text.includes(':') && (hasZone || zoneless === text) ? instant : instant?.slice(0, 10);
}

function formatTimestamp(timeMs: number): string | undefined {
  const isPlausible = timeMs >= 0 && timeMs < Date.UTC(3000, 0);
  return isPlausible ? new Date(timeMs).toISOString().replace('.000Z', 'Z') : undefined;
}
