import { mapOptionFields, seedWithCredentialsSchema, type MapOptions } from '@mapmill/contracts';
import * as z from 'zod';
import { MAP_TOOL_OPTIONS } from '../advice.ts';
import { DEFAULT_MAX_CHARACTERS } from '../tool-result.ts';
import { MAX_MAP_LINKS, type StoredMap } from '../backend.ts';
import { buildLinksResult, linksResultSchema } from './links-result.ts';
import {
  defineTool,
  NETWORK_TOOL_ANNOTATIONS,
  maxPagesSchema,
  MIN_TIMEOUT_MS,
  timeoutSchema,
  type ToolContext,
} from './tool.ts';

const FIRST_PAGE = { offset: 0, limit: 50, max_characters: DEFAULT_MAX_CHARACTERS };

const optionsSchema = z.object(mapOptionFields).pick(MAP_TOOL_OPTIONS);

export const mapSiteTool = defineTool({
  name: 'map_site',
  title: 'Map a site',
  description:
    "Lists a website's URLs from its sitemaps and home page, without crawling it. Returns the " +
    'total, whether the list is complete, the sections with their sizes, the best links, and a ' +
    '`map_id` with which `get_links` pages through or searches the rest. To find a page, give `search`, ' +
    'and repeat it in `get_links` for more matches.',
  inputSchema: z.strictObject({
    url: seedWithCredentialsSchema.describe('The site, such as https://example.com.'),
    ...optionsSchema.shape,
    // Validated by the backend. The full schema would add 1,000 characters to the model's context.
    modifiedSince: z
      .string()
      .max(100)
      .optional()
      .describe('Drop entries with a `lastmod` before this date, such as 2026-08-01.'),
    limit: z
      .int()
      .min(1)
      .max(MAX_MAP_LINKS)
      .optional()
      .describe(
        'Stop the map at this many URLs. Usually omitted: it does not affect the response size.',
      ),
    maxPages: maxPagesSchema,
    timeout: timeoutSchema,
  }),
  outputSchema: linksResultSchema,
  annotations: NETWORK_TOOL_ANNOTATIONS,
  async run({ url, ...options }, context) {
    const { search, limit = Infinity } = options;
    const map = await (search ? mapForSearch(context, url, options) : context.map(url, options));
    const query = { ...FIRST_PAGE, search, limit: Math.min(limit, FIRST_PAGE.limit) };
    return context.backend.inMemory(() => buildLinksResult(map, query));
  },
});

/**
 * Maps without `search` and `limit`, so that `get_links` can run other searches on the same map.
 * If the site exceeds the maximum map size, maps it again with `search` applied before the limit.
 */
async function mapForSearch(
  context: ToolContext,
  url: string,
  options: MapOptions & { timeout: number },
): Promise<StoredMap> {
  const deadline = performance.now() + options.timeout;
  const fullMap = await context.map(url, { ...options, search: undefined, limit: undefined });
  const timeout = Math.floor(deadline - performance.now());
  if (fullMap.truncated_by !== 'limit' || timeout < MIN_TIMEOUT_MS) return fullMap;
  return context.map(url, { ...options, timeout });
}
