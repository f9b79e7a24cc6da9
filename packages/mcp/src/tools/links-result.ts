import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { getQueryAdvice, OTHER_SEARCH_ADVICE } from '../advice.ts';
import {
  buildSizeLimitedResult,
  getNextOffset,
  nextOffsetSchema,
  truncateText,
  truncateUrl,
  truncateWarnings,
  toOutputLink,
  outputLinkSchema,
} from '../tool-result.ts';
import type { StoredMap } from '../backend.ts';
import { queryLinks, type LinkQuery } from '../query-links.ts';
import { summarizeSections } from '../sections.ts';

const MAX_SECTIONS = 20;

export const linksResultSchema = z.object({
  map_id: z.string().describe('The id for `get_links` and `diff_maps`.'),
  url: z.string().describe('The site, after redirects.'),
  total: z.int().describe('The number of matching URLs on all pages.'),
  complete: z.boolean().describe('False if the site may have pages that the map lacks.'),
  advice: z.string().nullable().describe('What to do if the map is empty or incomplete.'),
  warnings: z.array(z.string()),
  sections: z
    .array(z.object({ section: z.string(), count: z.int() }))
    .describe('The largest path prefixes. Returned only if `offset` is 0.'),
  links: z.array(outputLinkSchema),
  next_offset: nextOffsetSchema,
});

/** Returns one page of links. The first page also contains sections and warnings. */
export async function buildLinksResult(
  map: StoredMap,
  query: LinkQuery & { offset: number; limit: number; max_characters: number },
): Promise<CallToolResult> {
  const { offset, limit } = query;
  const links = await queryLinks(map, query);
  // A map created with `search` contains only the matches of that search.
  const mapSearch = map.selection?.['search'];
  const isOtherSearch = Boolean(mapSearch && query.search && query.search !== mapSearch);
  const sections = offset === 0 ? await summarizeSections(map.url, links) : [];

  // Sections and warnings are limited by `max_characters`, but not by a small `limit`.
  const size = { ...query, limit: Math.max(limit, MAX_SECTIONS) };
  return buildSizeLimitedResult(size, (count): z.infer<typeof linksResultSchema> => {
    const end = offset + Math.min(count, limit);
    return {
      map_id: map.id,
      url: truncateUrl(map.url),
      total: links.length,
      complete: map.complete && !isOtherSearch,
      advice: isOtherSearch ? OTHER_SEARCH_ADVICE : getQueryAdvice(map, links.length),
      warnings: truncateWarnings(map.warnings, offset === 0 ? count : 0),
      sections: sections
        .slice(0, Math.min(count, MAX_SECTIONS))
        .map((prefix) => ({ ...prefix, section: truncateText(prefix.section, 200) })),
      links: links.slice(offset, end).map(toOutputLink),
      next_offset: getNextOffset(end, links.length),
    };
  });
}
