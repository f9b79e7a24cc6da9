import type { Credits } from '@mapmill/contracts';
import { DAY_MS } from '../text/times.ts';

export const USAGE_DAYS = 30;

export type UsageDay = Credits['usage'][number];

/**
 * Returns the last `USAGE_DAYS` UTC days, oldest first, with zeros for days missing from `usage`.
 */
export function fillMissingDays(usage: readonly UsageDay[], now: number): UsageDay[] {
  // The server's clock may already be on the next UTC day.
  const end = Math.max(now, ...usage.map((day) => Date.parse(day.date)));
  return Array.from({ length: USAGE_DAYS }, (_, index) => {
    const time = new Date(end - (USAGE_DAYS - 1 - index) * DAY_MS);
    const date = time.toISOString().slice(0, 'YYYY-MM-DD'.length);
    return usage.find((day) => day.date === date) ?? { date, runs: 0, credits: 0 };
  });
}
