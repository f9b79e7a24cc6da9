import type { DiagnosticCode, ResolvedMapOptions } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { ExampleCounter } from '../model/example-counter.ts';
import type { Issue } from '../model/issue.ts';

type Formatter = (counter: ExampleCounter, suggestsSubdomains: boolean) => string;

const formatEntries = ({ count }: ExampleCounter): string =>
  formatCount(count, 'sitemap entry', 'sitemap entries');
const formatUrls = ({ count }: ExampleCounter): string => formatCount(count, 'URL');

/** The reasons for which an entry is not listed as it was published, and their diagnostics. */
const DIAGNOSTICS = {
  invalid: [
    'entries_invalid',
    (counter) => `Dropped ${formatEntries(counter)} without a valid URL, ${counter.suchAs}.`,
  ],
  misencoded: [
    'entries_invalid',
    (counter) =>
      `Dropped ${formatEntries(counter)} with bytes that are invalid in the document's declared encoding, ${counter.suchAs}.`,
  ],
  garbled: [
    'entries_garbled',
    (counter) =>
      `Kept ${formatEntries(counter)} that may be garbled, ${counter.suchAs}: the site appears to serve UTF-8 text as Latin-1.`,
  ],
  offSite: [
    'entries_off_site',
    (counter, suggestsSubdomains) =>
      `Dropped ${formatEntries(counter)} on other sites, ${counter.suchAs}. ` +
      (suggestsSubdomains ? 'Set includeSubdomains to keep those on subdomains, or add' : 'Add') +
      ' a host to hostAliases if it is another name of this site.',
  ],
  queryRemoved: [
    'queries_removed',
    (counter) =>
      `Removed the query string from ${formatUrls(counter)}, ${counter.suchAs}. Set ignoreQueryParameters to false to list them as separate pages.`,
  ],
  disallowed: [
    'robots_disallowed',
    (counter) => `Omitted ${formatUrls(counter)} that robots.txt disallows, ${counter.suchAs}.`,
  ],
  undated: [
    'entries_undated',
    (counter) =>
      `Kept ${formatUrls(counter)} without a lastmod, to which modifiedSince cannot be applied.`,
  ],
  variant: [
    'spellings_merged',
    (counter) =>
      `Merged ${formatCount(counter.count, 'URL variant')} of pages already listed, ${counter.suchAs}.`,
  ],
} satisfies Record<string, [DiagnosticCode, Formatter]>;

const REASONS = Object.keys(DIAGNOSTICS) as (keyof typeof DIAGNOSTICS)[];

export type FilterCounters = Record<keyof typeof DIAGNOSTICS | 'filtered', ExampleCounter>;

export function createFilterCounters(): FilterCounters {
  const names = [...REASONS, 'filtered'];
  return Object.fromEntries(names.map((name) => [name, new ExampleCounter()])) as FilterCounters;
}

/** `subdomains` are those that entries named, and whose own sitemaps were not searched for. */
export function* getFilterIssues(
  counters: FilterCounters,
  subdomains: string[],
  { includeSubdomains }: ResolvedMapOptions,
): Generator<Issue, void> {
  for (const reason of REASONS) {
    const [code, format]: [DiagnosticCode, Formatter] = DIAGNOSTICS[reason];
    const counter = counters[reason];
    if (counter.count === 0) continue;
    const message = format(counter, subdomains.length > 0 && !includeSubdomains);
    yield { code, message, count: counter.count, isNote: reason === 'variant' };
  }
  if (subdomains.length === 0) return;
  const message = `Found pages on subdomains whose own sitemaps were not searched for: ${subdomains.join(', ')}.`;
  yield {
    code: 'subdomains_seen',
    message,
    count: subdomains.length,
    hosts: subdomains,
    isNote: true,
  };
}
