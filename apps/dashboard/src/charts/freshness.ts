import { parseInstant, type Link } from '@mapmill/contracts';
import { forEachInSlices } from '../links/time-slicing.ts';
import { DAY_MS } from '../text/times.ts';

export const AGE_ORDER = [
  'future',
  'week',
  'month',
  'quarter',
  'year',
  'threeYears',
  'older',
  'undated',
] as const;

/** Age bucket of a page's `lastmod`, relative to the time of the run. */
export type Age = (typeof AGE_ORDER)[number];

/** A page belongs to the first bucket whose `underDays` exceeds its age. */
export const AGES: Record<Age, { label: string; axis: string; underDays: number }> = {
  // A date without a time zone can be up to one day ahead of UTC.
  future: { label: 'Dated in the future', axis: 'Future', underDays: -1 },
  week: { label: 'Under a week old', axis: '<1 wk', underDays: 7 },
  month: { label: 'A week to a month old', axis: '<1 mo', underDays: 30 },
  quarter: { label: '1 to 3 months old', axis: '<3 mo', underDays: 91 },
  year: { label: '3 to 12 months old', axis: '<1 yr', underDays: 365 },
  threeYears: { label: '1 to 3 years old', axis: '<3 yr', underDays: 1096 },
  older: { label: 'Over 3 years old', axis: 'Older', underDays: Infinity },
  undated: { label: 'No date', axis: 'None', underDays: Infinity },
};

export function getAge({ lastmod }: Pick<Link, 'lastmod'>, mappedAt: number): Age {
  const days = (mappedAt - parseInstant(lastmod ?? '')) / DAY_MS;
  return AGE_ORDER.find((age) => days < AGES[age].underDays) ?? 'undated';
}

export async function countAges(
  links: readonly Pick<Link, 'lastmod'>[],
  mappedAt: number,
  signal?: AbortSignal,
): Promise<Map<Age, number>> {
  const counts = new Map<Age, number>();
  const countLink = (link: Pick<Link, 'lastmod'>) => {
    const age = getAge(link, mappedAt);
    counts.set(age, (counts.get(age) ?? 0) + 1);
  };
  await forEachInSlices(links, countLink, signal);
  return counts;
}
