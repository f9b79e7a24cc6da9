import { javadoc } from './javadoc.ts';
import { llmsTxt } from './llms-txt.ts';
import { mdbook } from './mdbook.ts';
import { mediawiki } from './mediawiki.ts';
import { mkdocs } from './mkdocs.ts';
import {
  InventoryError,
  type InventoryReader,
  type InventoryResponse,
  type InventorySoftware,
  type InventorySource,
  type ParsedInventory,
  type SeedPage,
} from './reader.ts';
import { rustdoc } from './rustdoc.ts';
import { sphinx } from './sphinx.ts';
import { typedoc, typedocSearch } from './typedoc.ts';
import { wordpress } from './wordpress.ts';

export { getVersionInventories } from './sphinx.ts';
export { InventoryError, type InventorySource };

const READERS: Record<InventorySoftware, InventoryReader> = {
  sphinx,
  mkdocs,
  mdbook,
  typedoc,
  'typedoc-search': typedocSearch,
  mediawiki,
  wordpress,
  javadoc,
  rustdoc,
  'llms.txt': llmsTxt,
};

/** The inventories that the software of `page` publishes. */
export function detectInventories(page: SeedPage): InventorySource[] {
  return Object.values(READERS).flatMap((reader) => reader.detect(page) ?? []);
}

/** Throws `InventoryError` if the document is malformed, or larger than `maxBytes` when decompressed. */
export async function parseInventory(
  source: InventorySource,
  response: InventoryResponse,
  maxBytes: number,
): Promise<ParsedInventory> {
  if (response.body.length > maxBytes)
    throw new InventoryError(`it is larger than ${maxBytes} bytes`);
  const parsed = await READERS[source.software].parse(source, response, maxBytes);
  // Only a continuation, which has a `context`, can be empty: every site has at least its seed page.
  if (parsed.entries.length === 0 && parsed.next.length === 0 && !source.context) {
    throw new InventoryError('it lists no pages');
  }
  return parsed;
}

/** Whether the inventory of `software` lists every content page below its `root`. */
export function isExhaustive(software: InventorySoftware): boolean {
  return READERS[software].isExhaustive;
}

/** Whether `url` is a page that the software generates for navigation, which its inventory omits. */
export function isNavigationPage({ software, root }: InventorySource, url: URL): boolean {
  const rootPath = new URL(root).pathname;
  if (!url.pathname.startsWith(rootPath)) return false;
  return (
    READERS[software].navigationPages?.test(url.pathname.slice(rootPath.length) + url.search) ??
    false
  );
}
