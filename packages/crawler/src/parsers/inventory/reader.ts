import type { IncomingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { isSameSite, parseWebUrl } from '@mapmill/urls';
import { Entry } from '../../model/entry.ts';

export type InventorySoftware =
  | 'sphinx'
  | 'mkdocs'
  | 'mdbook'
  | 'typedoc'
  | 'typedoc-search'
  | 'mediawiki'
  | 'wordpress'
  | 'javadoc'
  | 'rustdoc'
  | 'llms.txt';

/** One document of an inventory. It is plain JSON, so a checkpoint can store it. */
export interface InventorySource {
  software: InventorySoftware;
  url: string;
  /** The URL of the directory that contains the listed pages, with a trailing slash. */
  root: string;
  /** Values that the reader took from the seed page or from a previous document. */
  context?: Record<string, string>;
}

/** The parts of a seed page that identify its software. */
export interface SeedPage {
  html: string;
  url: URL;
  base: URL;
  /** The content of each `<meta name="generator">`, one on each line. */
  generators: string;
  /** The hrefs of scripts and `<link>` elements, as written. */
  assets: string[];
  links: Entry[];
}

export interface InventoryResponse {
  /** The URL after redirects. */
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface ParsedInventory {
  entries: Entry[];
  /** The continuation, or further documents of the same inventory. */
  next: InventorySource[];
}

export interface InventoryReader {
  /** Whether the inventory lists every content page below its root. */
  isExhaustive: boolean;
  /** Matches the software's generated pages, by path and query relative to the root. */
  navigationPages?: RegExp;
  detect(page: SeedPage): InventorySource | undefined;
  parse(
    source: InventorySource,
    response: InventoryResponse,
    maxBytes: number,
  ): ParsedInventory | Promise<ParsedInventory>;
}

/** An inventory is malformed or too large. The message is a clause about the document. */
export class InventoryError extends Error {
  override name = 'InventoryError';
}

/** Resolves the relative directory that `pattern` captures in the page's HTML. */
export function findDeclaredRoot({ html, base, url }: SeedPage, pattern: RegExp): URL | undefined {
  const path = pattern.exec(html)?.[1];
  if (path === undefined) return undefined;
  const root = parseWebUrl(`${path || '.'}/`.replace(/\/\/$/, '/'), base);
  return root?.pathname.endsWith('/') && isSameSite(root, url) ? root : undefined;
}

/** The same-site directory that precedes the match of `pattern` in one of the page's assets. */
export function findAssetRoot(
  { assets, base, url }: Pick<SeedPage, 'assets' | 'base' | 'url'>,
  pattern: RegExp,
): URL | undefined {
  for (const href of assets) {
    const index = href.search(pattern);
    const root = index === -1 ? undefined : parseWebUrl(href.slice(0, index) || './', base);
    if (root?.pathname.endsWith('/') && isSameSite(root, url)) return root;
  }
  return undefined;
}

export function createSource(
  software: InventorySoftware,
  root: URL | string,
  path: string,
  context?: Record<string, string>,
): InventorySource {
  return {
    software,
    url: new URL(path, root).href,
    root: root.toString(),
    ...(context && { context }),
  };
}

/** One entry for each page in `links`, without fragments. The first title of a page is kept. */
export function createEntries(
  links: Iterable<readonly [href: string, title?: string | undefined]>,
  base: URL | string,
): Entry[] {
  const baseUrl = new URL(base);
  const entries = new Map<string, Entry>();
  for (const [href, title] of links) {
    const [path, fragment] = href.split('#', 2);
    const loc = parseWebUrl(path || './', baseUrl)?.href;
    if (!loc) continue;
    const entry = entries.getOrInsertComputed(loc, () => new Entry(loc));
    // The title of a section is not that of its page.
    if (!fragment) entry.title ??= title || undefined;
  }
  return [...entries.values()];
}

/** Loads the HTML parser on demand, so that importing the readers costs no start-up time. */
export function loadHtmlParser(): Promise<typeof import('./html-parser.ts')> {
  return import('./html-parser.ts');
}

/** Decompresses zlib or gzip data. */
export async function decompress(bytes: Buffer, maxBytes: number): Promise<string> {
  try {
    return (await promisify(zlib.unzip)(bytes, { maxOutputLength: maxBytes })).toString();
  } catch (cause) {
    const message =
      cause instanceof RangeError
        ? `it is larger than ${maxBytes} bytes after decompression`
        : 'its compressed data is corrupt or truncated';
    throw new InventoryError(message, { cause });
  }
}
