import { getSelection, type DiagnosticCode, type RunConfig } from '@mapmill/contracts';
import { formatBytes, formatDuration, formatNumber } from '@mapmill/text';
import type { AdviceContext, Explanation, Suggestion } from './types.ts';

type Remedy = Pick<Explanation, 'remedy' | 'suggest'>;

/** A stored `respectRobotsTxt: false` may be only the default of a run that fetched no pages. */
export const FOLLOW_LINKS = { followLinks: 'always', respectRobotsTxt: true } as const;

export const BROWSER_CODES = [
  'browser_unavailable',
  'browser_failed',
  'pages_need_browser',
] as const;
const PAGE_ERROR_CODES = [
  'page_blocked',
  'page_failed',
  'page_not_found',
  'robots_failed',
] as const;

export const RETRY = 'If the error was temporary, map the site again.';
export const CHANGE_CLIENT = 'The site may accept another user agent, header or proxy.';
export const INSTALL_BROWSER =
  'Install Chrome or Chromium, or set MAPMILL_BROWSER_PATH, and map the site again.';
const FOLLOW = 'Map again with `followLinks: "always"` to find pages through their links.';
const CHECK_URL = 'Check the URL, or map another URL of the site.';

/** The value of each filter option that excludes no URL. */
const NO_FILTERS = {
  includePaths: [],
  excludePaths: [],
  modifiedSince: undefined,
  language: undefined,
  filterByPath: false,
  includeSubdomains: true,
} satisfies Partial<RunConfig>;

/** For each raisable option: its maximum, the step's label, and the options that need less of it. */
const RAISABLE_OPTIONS = {
  limit: [
    'maxLimit',
    (to) => `Map up to ${formatNumber(to)} URLs`,
    ['search', 'includePaths', 'excludePaths'],
  ],
  timeout: [
    'maxTimeoutMs',
    (to) => `Map for up to ${formatDuration(to)}`,
    ['excludePaths', 'sitemap'],
  ],
  maxSitemaps: ['maxSitemaps', (to) => `Read up to ${formatNumber(to)} sitemaps`, ['sitemap']],
  maxSitemapBytes: ['maxSitemapBytes', (to) => `Read up to ${formatBytes(to)} each`, []],
  maxPages: ['maxPages', (to) => `Read up to ${formatNumber(to)} pages`, ['excludePaths']],
} satisfies Record<
  string,
  [keyof AdviceContext['limits'], (to: number) => string, (keyof RunConfig)[]]
>;

export function raiseOption(option: keyof typeof RAISABLE_OPTIONS): Remedy {
  const [limitName, getLabel, alternatives] = RAISABLE_OPTIONS[option];
  const remedy = `Map again with a higher \`${option}\`.`;
  function suggest({ config, limits, isSupported }: AdviceContext): Suggestion {
    const current = config[option] ?? 0;
    const maximum = limits[limitName];
    if (isSupported(option) && current < (maximum ?? Infinity)) {
      if (maximum === undefined) return { remedy, step: { label: 'Raise the limit', change: {} } };
      const to = option === 'limit' ? Math.min(maximum, Math.max(100_000, 10 * current)) : maximum;
      return { remedy, step: { label: getLabel(to), change: { [option]: to } } };
    }
    const names = formatOptionNames(alternatives.filter(isSupported), 'disjunction');
    return { remedy: `That is the allowed maximum.${names && ` Narrow the map with ${names}.`}` };
  }
  return { remedy, suggest };
}

/** A remedy that sets one option, or removes it if `value` is undefined. */
export function setOption<Option extends keyof RunConfig>(
  option: Option,
  value: RunConfig[Option],
  label: string,
): Required<Remedy> {
  const remedy =
    value === undefined
      ? `Map again without \`${option}\`.`
      : `Map again with \`${option}: ${JSON.stringify(value)}\`.`;
  return {
    remedy,
    suggest: ({ config, isSupported }) =>
      isSupported(option) && (value === undefined || config[option] !== value)
        ? { remedy, step: { label, change: { [option]: value } } }
        : { remedy: 'No available option changes this.' },
  };
}

const MAP_ENTIRE_SITE = setOption('sitemap', undefined, 'Map the entire site');
const USE_ALL_SOURCES = setOption('sitemapMode', 'include', 'Map with sitemaps and page links');
const ALWAYS_RENDER = setOption('browserMode', 'always', 'Map with a browser');

export const IGNORE_ROBOTS_TXT = setOption(
  'respectRobotsTxt',
  false,
  'Map regardless of robots.txt',
);

export const USE_BROWSER: Required<Remedy> = {
  remedy: ALWAYS_RENDER.remedy,
  suggest: (context) =>
    context.codes.has('browser_unavailable')
      ? { remedy: INSTALL_BROWSER }
      : ALWAYS_RENDER.suggest(context),
};

export const USE_OTHER_SOURCE: Remedy = {
  remedy: `Map again without \`sitemap\` and \`sitemapMode\`, or with \`browserMode: "always"\`. ${CHECK_URL}`,
  suggest: suggestOtherSource,
};

export const FOLLOW_PAGE_LINKS: Remedy = {
  remedy: FOLLOW,
  suggest(context) {
    const { result, config, isSupported } = context;
    if (result.reason) return suggestOtherSource(context);
    if (config.sitemap !== undefined) return MAP_ENTIRE_SITE.suggest(context);
    // Links can be followed only from pages that can be fetched and, if necessary, rendered.
    if (context.codes.has('browser_unavailable')) return { remedy: INSTALL_BROWSER };
    if (hasAnyCode(context, BROWSER_CODES)) return USE_BROWSER.suggest(context);
    const isFollowed = config.followLinks === 'always' || result.coverage === 'links';
    if (isFollowed || !isSupported('followLinks') || hasAnyCode(context, PAGE_ERROR_CODES)) {
      return { remedy: 'No other source is available. The warnings have the details.' };
    }
    const isSitemapOnly = config.sitemapMode === 'only';
    return {
      remedy: isSitemapOnly ? `${FOLLOW} Remove \`sitemapMode\`.` : FOLLOW,
      step: {
        label: 'Follow links',
        change: { ...FOLLOW_LINKS, ...(isSitemapOnly && { sitemapMode: 'include' }) },
      },
    };
  },
};

export const REMOVE_FILTERS: Remedy = {
  remedy: 'Map again without the path, date, language and subdomain filters.',
  suggest(context) {
    const filters = getActiveFilters(context);
    if (filters.length === 0) {
      return { remedy: 'If the host in the warnings belongs to this site, make it a host alias.' };
    }
    const names = formatOptionNames(
      filters.map(([name]) => name),
      'conjunction',
    );
    return {
      remedy: `Map again without ${names}.`,
      step: { label: 'Map without filters', change: Object.fromEntries(filters) },
    };
  },
};

export function getActiveFilters({ config }: AdviceContext): [string, unknown][] {
  const selection = getSelection(config);
  return Object.entries(NO_FILTERS).filter(([name]) => name in selection);
}

/** Suggests a URL source that the map did not use. */
function suggestOtherSource(context: AdviceContext): Suggestion {
  const { sitemap, sitemapMode = 'include' } = context.config;
  if (sitemap !== undefined) return MAP_ENTIRE_SITE.suggest(context);
  if (sitemapMode !== 'include') return USE_ALL_SOURCES.suggest(context);
  if (context.codes.has('browser_unavailable')) return { remedy: INSTALL_BROWSER };
  const suggestion = ALWAYS_RENDER.suggest(context);
  const hasTriedBrowser = hasAnyCode(context, ['browser_used', 'browser_failed']);
  return suggestion.step && !hasTriedBrowser ? suggestion : { remedy: CHECK_URL };
}

function hasAnyCode({ codes }: AdviceContext, candidates: readonly DiagnosticCode[]): boolean {
  return candidates.some((code) => codes.has(code));
}

function formatOptionNames(names: string[], type: Intl.ListFormatType): string {
  return new Intl.ListFormat('en-GB', { type }).format(names.map((name) => `\`${name}\``));
}
