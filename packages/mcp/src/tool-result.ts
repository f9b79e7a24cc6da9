import type { Link } from '@mapmill/contracts';
import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';

export const DEFAULT_MAX_CHARACTERS = 20_000;
/** Characters reserved for the JSON-RPC envelope. */
const ENVELOPE_CHARACTERS = 300;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029]/gu;
const MAX_URL_LENGTH = 1000;
const MAX_WARNINGS = 5;

export const pagingFields = {
  offset: z.int().min(0).default(0).describe('The `next_offset` of the previous response.'),
  limit: z.int().min(1).max(5000).default(100).describe('The maximum number of URLs to return.'),
  max_characters: z
    .int()
    .min(DEFAULT_MAX_CHARACTERS)
    .max(1_000_000)
    .default(DEFAULT_MAX_CHARACTERS)
    .describe('The maximum size of the response.'),
};

export const nextOffsetSchema = z.int().nullable().describe('Null on the last page.');

export const outputLinkSchema = z.object({
  url: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  lastmod: z.string().optional(),
  status_code: z.int().optional(),
  redirects_to: z.string().optional(),
});

/**
 * Returns the largest result under `maxCharacters`, by binary search. `build` returns the result
 * with at most `count` items in each list. One item always fits, because its text is truncated.
 */
export function buildSizeLimitedResult(
  { limit, max_characters: maxCharacters }: { limit: number; max_characters: number },
  build: (count: number) => Record<string, unknown>,
): CallToolResult {
  const buildResult = (count: number): CallToolResult => {
    const structuredContent = build(count);
    // Many clients pass only one of `structuredContent` and `content` to the model.
    return {
      structuredContent,
      content: [{ type: 'text', text: JSON.stringify(structuredContent) }],
    };
  };

  let [low, high] = [1, limit + 1];
  while (high - low > 1) {
    const count = (low + high) >> 1;
    const size = JSON.stringify(buildResult(count)).length + ENVELOPE_CHARACTERS;
    if (size < maxCharacters) low = count;
    else high = count;
  }
  return buildResult(low);
}

/** Returns the offset of the next page of a list of `total` items, or null. */
export function getNextOffset(end: number, total: number): number | null {
  return end < total ? end : null;
}

/** Converts untrusted text to one printable line of at most `maxLength` characters as JSON. */
export function truncateText(text: string, maxLength: number): string;
export function truncateText(text: string | undefined, maxLength: number): string | undefined;
export function truncateText(text: string | undefined, maxLength: number): string | undefined {
  if (text === undefined) return undefined;
  const escapes = text.slice(0, maxLength).match(/["\\]/g)?.length ?? 0;
  const capacity = maxLength - Math.min(escapes, maxLength >> 1);
  const truncated = text.length > capacity ? `${text.slice(0, capacity - 1)}…` : text;
  return truncated.replace(INVISIBLE, ' ');
}

export function truncateUrl(url: string): string {
  return truncateText(url, MAX_URL_LENGTH);
}

/** Warnings contain URLs from the site, so they are truncated like other untrusted text. */
export function truncateWarnings(warnings: readonly string[], count: number): string[] {
  return warnings
    .slice(0, Math.min(count, MAX_WARNINGS))
    .map((warning) => truncateText(warning, 400));
}

export function toOutputLink(link: Link): z.infer<typeof outputLinkSchema> {
  return {
    url: truncateUrl(link.url),
    title: truncateText(link.title, 150),
    description: truncateText(link.description, 200),
    lastmod: truncateText(link.lastmod, 40),
    status_code: link.status_code === 200 ? undefined : link.status_code,
    redirects_to: truncateText(link.redirects_to, 500),
  };
}
