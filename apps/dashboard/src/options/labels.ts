import { isFieldName, type FieldName } from './form-values.ts';

/** The display label of each option. */
export const LABELS: Record<FieldName, string> = {
  search: 'Search',
  searchMode: 'Match',
  limit: 'Limit',
  sitemapMode: 'Sources',
  includeSubdomains: 'Include subdomains',
  ignoreQueryParameters: 'Query strings',
  followLinks: 'Follow links',
  checkPages: 'Check pages',
  maxDepth: 'Maximum depth',
  maxPages: 'Maximum pages',
  language: 'Language',
  hostAliases: 'Host aliases',
  filterByPath: 'Stay under the path',
  respectRobotsTxt: 'Respect robots.txt',
  includePaths: 'Include paths',
  excludePaths: 'Exclude paths',
  modifiedSince: 'Modified since',
  sitemap: 'Only this sitemap',
  browserMode: 'Render in a browser',
  userAgent: 'User agent',
  headers: 'Headers',
  timeout: 'Deadline (ms)',
  requestTimeout: 'Request timeout (ms)',
  maxRequestsPerSecond: 'Maximum requests per second',
  maxSitemaps: 'Maximum sitemaps',
  maxSitemapBytes: 'Maximum bytes per sitemap',
  'proxy.type': 'Proxy plan',
  'proxy.country': 'Country',
  'proxy.state': 'State',
  'proxy.city': 'City',
  'proxy.asn': 'ASN',
  'proxy.sessionId': 'Session ID',
  'proxy.ttl': 'Session lifetime',
};

/** The display label of each value of an enumerated option. */
export const CHOICES: Partial<Record<FieldName, Record<string, string>>> = {
  searchMode: { words: 'Any word, best first', phrase: 'The exact phrase' },
  sitemapMode: {
    include: 'Sitemaps and page links',
    only: 'Sitemaps only',
    skip: 'Page links only',
  },
  ignoreQueryParameters: {
    auto: 'Keep those that identify a page',
    false: 'Keep all',
    true: 'Remove all',
  },
  followLinks: { never: 'Never', auto: 'When there is no sitemap', always: 'Always' },
  browserMode: { auto: 'When the page needs it', always: 'Always', never: 'Never' },
};

/** Matches an option name and an optional value, except inside a URL or quoted text. */
const OPTION_MENTION =
  /(?<=^|[\s(])(?<mention>`?(?:config\.)?(?<name>[a-z]+(?:\.[a-z]+)?)`?)(?:(?: to|:) [`"']?(?<value>true|false|auto|always|never|include|only|skip)\b[`"']?)?(?=[.,;:)]?(?:\s|$))/gi;

/** Replaces the API option names in a server message with their form labels. */
export function replaceOptionNames(message: string): string {
  return message.replace(
    OPTION_MENTION,
    (match, mention: string, name: string, value: string | undefined, offset: number) => {
      if (!isFieldName(name)) return match;
      // "limit" and "search" are also ordinary words.
      const isOption =
        /[A-Z.`]/.test(mention) ||
        /\b(?:raise|lower|set) $/i.test(message.slice(Math.max(0, offset - 7), offset));
      if (!isOption) return match;

      const label = `“${LABELS[name]}”`;
      if (value === undefined) return label;
      const choice = CHOICES[name]?.[value];
      return `${label} to ${choice ? `“${choice}”` : value.replace('true', 'on').replace('false', 'off')}`;
    },
  );
}
