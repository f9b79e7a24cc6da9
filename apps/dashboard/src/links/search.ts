import type { Finding, FindingUrl, Link } from '@mapmill/contracts';
import { isInSection } from '@mapmill/results/sections';
import { getAge, type Age } from '../charts/freshness.ts';
import { stripSchemeAndWww, decodeEscapes, toReadableHost } from '../text/urls.ts';
import { forEachInSlices } from './time-slicing.ts';

/** A list row: a run's link, a finding's URL, or both merged. */
export type ListedLink = Partial<Link> & Omit<FindingUrl, 'reason'>;

/** Client-side filter on a run's links. A link must match every field that is set. */
export interface LinkFilter {
  text: string;
  section?: string | undefined;
  age?: Age | undefined;
  finding?: Finding | undefined;
}

export function isFiltering({ text, section, age, finding }: LinkFilter): boolean {
  return text.trim() !== '' || [section, age, finding].some((part) => part !== undefined);
}

/**
 * Returns the links that match `filter`, in order. Every word of `filter.text` must occur in the
 * URL or title.
 */
export async function filterLinks(
  links: readonly Link[],
  filter: LinkFilter,
  mappedAt: number,
  signal?: AbortSignal,
): Promise<readonly ListedLink[]> {
  if (!isFiltering(filter)) return links;
  const { text, section, age, finding } = filter;
  // Ignore the scheme and `www.` of a pasted URL.
  const words = text
    .toLowerCase()
    .split(/\s+/)
    .map(stripSchemeAndWww)
    .map(decodeEscapes)
    .filter(Boolean);
  const matchesFilter = (link: ListedLink) =>
    (section === undefined || isInSection(link.url, section)) &&
    (age === undefined || getAge(link, mappedAt) === age) &&
    containsAll(link, words);

  const candidates = finding ? await joinFindingUrls(finding, links, signal) : links;
  const matches: ListedLink[] = [];
  await forEachInSlices(
    candidates,
    (link: ListedLink) => matchesFilter(link) && matches.push(link),
    signal,
  );
  return matches;
}

/** Joins a finding's URLs with `links`. URLs without a link, such as a sitemap's own, are kept. */
async function joinFindingUrls(
  { urls }: Finding,
  links: readonly Link[],
  signal?: AbortSignal,
): Promise<ListedLink[]> {
  const known = new Map<string, Link | undefined>(urls.map(({ url }) => [url, undefined]));
  await forEachInSlices(links, (link) => known.has(link.url) && known.set(link.url, link), signal);
  return urls.map((found) => ({ ...known.get(found.url), ...found }));
}

function containsAll({ url, title = '' }: ListedLink, words: string[]): boolean {
  const decoded = /%|xn--/.test(url) ? decodeEscapes(toReadableHost(url)) : '';
  // The appended slashes let a pasted URL with a trailing slash match.
  const text = `${url}/ ${decoded}/ ${title}`.toLowerCase();
  return words.every((word) => text.includes(word));
}
