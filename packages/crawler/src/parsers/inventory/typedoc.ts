import { getField, getString, parseJson, requireArray } from './json.ts';
import {
  createEntries,
  createSource,
  decompress,
  findAssetRoot,
  InventoryError,
  type InventoryReader,
  type InventorySource,
  type ParsedInventory,
  type SeedPage,
} from './reader.ts';

const NAVIGATION_SCRIPT = /(?<=^|\/)assets\/navigation\.js/;
const SEARCH_SCRIPT = /(?<=^|\/)assets\/search\.js/;
const THEME_CLASS = /["' ]tsd-[a-z]/;
const ASSIGNMENT = /^\s*window\.(?:navigation|search)Data\s*=\s*/;
const DATA_URL_PREFIX = /^data:[^,]*,/;
/** The `ReflectionKind` values of modules and namespaces. */
const CONTAINER_KINDS = new Set<unknown>([2, 4]);
const NAVIGATION_PAGES = /^(?:(?:index|modules|hierarchy)\.html)?$/;

export const typedoc: InventoryReader = {
  isExhaustive: true,
  navigationPages: NAVIGATION_PAGES,

  detect(page) {
    const root = findRoot(page, NAVIGATION_SCRIPT);
    return root && createSource('typedoc', root, 'assets/navigation.js');
  },

  async parse(source, { body }, maxBytes) {
    const data = await decodeScript(body, maxBytes);
    return source.context ? parseSearchData(source, data) : parseNavigationData(source, data);
  },
};

/** Before 0.25 there is only a search index, which omits declarations from other packages. */
export const typedocSearch: InventoryReader = {
  isExhaustive: false,
  navigationPages: NAVIGATION_PAGES,

  detect(page) {
    const root = findRoot(page, NAVIGATION_SCRIPT) ? undefined : findRoot(page, SEARCH_SCRIPT);
    return root && createSource('typedoc-search', root, 'assets/search.js');
  },

  async parse(source, { body }, maxBytes) {
    return parseSearchData(source, await decodeScript(body, maxBytes));
  },
};

function findRoot(page: SeedPage, script: RegExp): URL | undefined {
  const root = findAssetRoot(page, script);
  return root && THEME_CLASS.test(page.html) ? root : undefined;
}

/** The script assigns JSON, `JSON.parse("…")`, or a Base64 string of gzip or zlib data. */
async function decodeScript(body: Buffer, maxBytes: number): Promise<unknown> {
  const script = body.toString();
  const assignment = ASSIGNMENT.exec(script);
  if (!assignment)
    throw new InventoryError('it does not assign window.navigationData or window.searchData');
  const expression = script.slice(assignment[0].length).trim().replace(/;$/, '');
  if (expression.startsWith('JSON.parse(')) {
    return parseJson(String(parseJson(expression.slice('JSON.parse('.length, -1))));
  }
  const value = parseJson(expression);
  if (typeof value !== 'string') return value;
  return parseJson(
    await decompress(Buffer.from(value.replace(DATA_URL_PREFIX, ''), 'base64'), maxBytes),
  );
}

function parseNavigationData({ root }: InventorySource, data: unknown): ParsedInventory {
  const links: [string, string | undefined][] = [];
  const stack = requireArray(data).toReversed();
  let hasLeafContainer = false;
  while (stack.length > 0) {
    const node = stack.pop();
    const path = getString(node, 'path');
    if (path) links.push([path, getString(node, 'text')]);
    if (getField(node, 'children')) {
      for (const child of requireArray(node, 'children').toReversed()) stack.push(child);
    } else hasLeafContainer ||= CONTAINER_KINDS.has(getField(node, 'kind'));
  }
  // The option `navigationLeaves` hides a module's pages from the navigation, but not from search.
  const next = hasLeafContainer
    ? [createSource('typedoc', root, 'assets/search.js', { document: 'search' })]
    : [];
  return { entries: createEntries(links, root), next };
}

function parseSearchData({ root }: InventorySource, data: unknown): ParsedInventory {
  const links = requireArray(data, 'rows')
    .map((row) => [getString(row, 'url') ?? '#', getString(row, 'name')] as const)
    .filter(([href]) => !href.includes('#'));
  return { entries: createEntries(links, root), next: [] };
}
