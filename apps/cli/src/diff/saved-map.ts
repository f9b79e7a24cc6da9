import { linkSchema, mapResultSchema, type Link, type MapDiff } from '@mapmill/contracts';
import { diffMaps, upgradeResult, type DiffOptions, type MapMetadata } from '@mapmill/results';
import { readRows } from '@mapmill/site-list';
import { UsageError } from '../failure.ts';
import { readTextFile } from '../text-file.ts';

// Just below V8's maximum string length.
export const MAX_MAP_BYTES = 500 * 1024 * 1024;
/** Captures the delimiter, which commas or semicolons in the URLs could make ambiguous. */
const OWN_HEADER = /^"?url"?([,;\t])/i;
const TWO_JSON_LINES = /^\{.*\}[ \t]*[\r\n]\s*\{/;
const WEB_URL = /^https?:\/\/\S+$/i;
/** Excludes hash routes such as `#/about`, which identify a page. */
const PLAIN_FRAGMENT = /#(?![/!]).*/;
const ISO_DATE = /^\d{4}(?:-|$)/;

const LINK_SOURCES = new Set<unknown>(linkSchema.shape.source.options);
const metadataSchema = mapResultSchema.omit({ success: true, links: true }).partial();

/** A map read from a file that mapmill or another tool wrote, with any metadata in the file. */
export interface SavedMap extends MapMetadata {
  links: Link[];
  /** False for a format that drops `lastmod`. */
  hasDates: boolean;
}

/** Its message completes a sentence that starts with the file name. */
class InvalidMapError extends Error {}

export async function readSavedMap(path: string): Promise<SavedMap> {
  return parseSavedMapFile(await readTextFile(path, MAX_MAP_BYTES), path);
}

/** Like `parseSavedMap`, but throws a `UsageError` that names the file. */
export function diffSavedMaps(
  previous: SavedMap,
  current: SavedMap,
  options?: DiffOptions,
): Promise<MapDiff> {
  const toDiffSide = (map: SavedMap) => ({ ...map, batches: [map.links] });
  return diffMaps(toDiffSide(previous), toDiffSide(current), options);
}

export function parseSavedMapFile(text: string, path: string): SavedMap {
  try {
    return parseSavedMap(text, path);
  } catch (error) {
    if (error instanceof InvalidMapError) throw new UsageError(`${path} ${error.message}.`);
    throw error;
  }
}

export function parseSavedMap(fileText: string, name = 'The map'): SavedMap {
  const text = fileText.trim();
  if (!text) throw new InvalidMapError('is empty');
  if (/^https?:/i.test(text)) return parseLinks(splitLines(text));
  if (!/^[{[]/.test(text)) return parseTable(readRows(text, name, OWN_HEADER.exec(text)?.[1]));

  const value = parseJson(TWO_JSON_LINES.test(text) ? `[${splitLines(text).join(',')}]` : text);
  return Array.isArray(value) ? parseLinks(value) : parseDocument(value);
}

function parseDocument(document: unknown): SavedMap {
  if (!isRecord(document)) throw new InvalidMapError('is not a map');
  // NDJSON with a single line.
  if ('source' in document) return parseLinks([document]);
  if ('result_data' in document) {
    if (document['result_data']) return parseDocument(document['result_data']);
    throw new InvalidMapError(
      `contains a run that is ${String(document['status'])}, and has no result`,
    );
  }
  if (isRecord(document['result'])) return parseDocument(document['result']['data']);

  const { total, message, links = document['urls'] } = document;
  if (!Array.isArray(links)) {
    if (typeof message === 'string')
      throw new InvalidMapError(`contains an error: ${message.replace(/\.$/, '')}`);
    throw new InvalidMapError(total === undefined ? 'is not a map' : 'was saved without its links');
  }
  // Another tool may use these field names with other types. Its metadata is then ignored.
  const metadata = metadataSchema.safeParse(document).data;
  // A single page of a run's links, or a file that was filtered afterwards.
  const isPartial = typeof total === 'number' && total > links.length;
  return {
    ...(metadata && upgradeResult(metadata)),
    ...(isPartial && { truncated: true, truncated_by: 'limit', complete: false }),
    ...parseLinks(links),
  };
}

function parseLinks(items: unknown[]): SavedMap {
  const links = items.map((item, index) => {
    const link = toLink(typeof item === 'string' ? { url: item } : item);
    if (link) return link;
    const start = JSON.stringify(item).slice(0, 60);
    throw new InvalidMapError(
      `is not a map: its entry ${index + 1} is not an http or https URL: ${start}`,
    );
  });
  const rewritten = links.find(({ lastmod }) => lastmod && !ISO_DATE.test(lastmod))?.lastmod;
  if (rewritten) {
    throw new InvalidMapError(
      `has a date that is not ISO 8601 (${rewritten}), as if a spreadsheet rewrote it; use the original file`,
    );
  }
  const hasDates = items.some((item) => isRecord(item) && ('source' in item || 'lastmod' in item));
  return { links, hasDates };
}

function parseTable(rows: string[][]): SavedMap {
  const headerRow = rows.findIndex((cells) => cells.some((cell) => cell.toLowerCase() === 'url'));
  const names = rows[headerRow]?.map((cell) => cell.toLowerCase());
  if (!names)
    throw new InvalidMapError(
      'is not a map: it is neither JSON nor a list of URLs, and has no url column',
    );

  const filled = rows.slice(headerRow + 1).filter((cells) => cells.some(Boolean));
  const links = filled.map((cells) => {
    const getField = (name: string) => cells[names.indexOf(name)] || undefined;
    const status = getField('status_code');
    return {
      url: getField('url'),
      source: getField('source'),
      title: getField('title'),
      lastmod: getField('lastmod'),
      status_code: status && /^\d{3}$/.test(status) ? Number(status) : undefined,
      soft_404: getField('soft_404')?.toLowerCase() === 'true' || undefined,
      noindex: getField('noindex')?.toLowerCase() === 'true' || undefined,
      blocked: getField('blocked')?.toLowerCase() === 'true' || undefined,
      redirects_to: getField('redirects_to'),
      fingerprint: getField('fingerprint'),
    };
  });
  return { ...parseLinks(links), hasDates: names.includes('lastmod') };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidMapError(
      `is truncated or invalid JSON (${error instanceof Error ? error.message : ''})`,
    );
  }
}

function splitLines(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}

// Validated without zod, which would take longer than the diff. Other fields are not checked.
function toLink(item: unknown): Link | undefined {
  if (!isRecord(item)) return undefined;
  const { url, source, lastmod } = item;
  if (typeof url !== 'string' || !WEB_URL.test(url)) return undefined;
  if (lastmod !== undefined && lastmod !== null && typeof lastmod !== 'string') return undefined;
  if (LINK_SOURCES.has(source)) return item as Link;

  // URLs that mapmill did not write may not be normalised.
  const href = URL.parse(url)?.href.replace(PLAIN_FRAGMENT, '');
  return href === undefined
    ? undefined
    : { ...item, url: href, source: 'sitemap', lastmod: lastmod ?? undefined };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
