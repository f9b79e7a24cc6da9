import type { EmptyReason } from '@mapmill/contracts';
import { DIAGNOSTIC_EXPLANATIONS } from './diagnostics.ts';
import {
  CHANGE_CLIENT,
  getActiveFilters,
  IGNORE_ROBOTS_TXT,
  REMOVE_FILTERS,
  RETRY,
  setOption,
  USE_OTHER_SOURCE,
} from './remedies.ts';
import type { Explanation } from './types.ts';

/** The cause and remedy of every `reason` of an empty map. */
export const EMPTY_REASON_EXPLANATIONS: Record<EmptyReason, Explanation> = {
  page_blocked: {
    title: 'The site blocked mapmill',
    cause:
      'The site rejected the request for the page. An empty list does not mean that it has no pages.',
    remedy: CHANGE_CLIENT,
  },
  page_error: {
    title: 'The page responded with an error',
    cause: 'No sitemap listed any pages either.',
    remedy: `Check the URL. ${RETRY}`,
  },
  no_links_on_page: {
    title: 'The page has no links to its own site',
    cause: 'No other source listed a URL either.',
    ...USE_OTHER_SOURCE,
  },
  no_sitemap: {
    title: 'No sitemap was found',
    cause: 'Neither robots.txt nor the common sitemap paths led to one.',
    ...USE_OTHER_SOURCE,
    describe: ({ config }) =>
      config.sitemap === undefined
        ? undefined
        : { title: 'The sitemap could not be read', cause: 'The map was limited to that sitemap.' },
  },
  sitemap_no_entries: {
    title: 'The sitemaps list no pages',
    cause: 'They were read, but list no page of this site.',
    ...USE_OTHER_SOURCE,
  },
  search_no_match: {
    title: 'Nothing matches the search',
    cause: 'The site has URLs, but none has the search text in its URL or title.',
    ...setOption('search', undefined, 'Map without the search'),
    describe: ({ config: { search } }) =>
      search ? { title: `Nothing matches “${search}”` } : undefined,
  },
  filtered_out: {
    title: 'The filters removed every URL',
    cause: 'The site has URLs, but none passed the path, date, language or subdomain filters.',
    ...REMOVE_FILTERS,
    describe: (context) =>
      getActiveFilters(context).length > 0
        ? undefined
        : {
            title: 'Every listed URL is on another site',
            cause: 'URLs outside the mapped site are dropped.',
          },
  },
  robots_disallowed: {
    title: 'robots.txt disallows every URL',
    cause: 'The map respects robots.txt.',
    ...IGNORE_ROBOTS_TXT,
  },
  timeout: DIAGNOSTIC_EXPLANATIONS.deadline_reached,
};
