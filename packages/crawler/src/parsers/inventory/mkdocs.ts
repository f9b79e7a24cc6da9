import { getString, parseJson, requireArray, requireString } from './json.ts';
import {
  createEntries,
  createSource,
  findAssetRoot,
  findDeclaredRoot,
  loadHtmlParser,
  type InventoryReader,
} from './reader.ts';

const GENERATOR = /^mkdocs\b/im;
/** The built-in themes have no generator tag, but a comment or a variable of their own. */
const BUILT_IN_THEME = /\nMkDocs version : |\bvar mkdocs_page_name\b/;
const SEARCH_SCRIPT = /(?<=^|\/)search\/(?:main|require)\.js/;
const BASE_URL = /\b(?:var|const|let) base_url = ["']([^"'<>]{0,200})["']/;
const MATERIAL_BASE = /id=["']?__config\b[^<>]{0,100}>[^<>]{0,5000}?"base":\s?"([^"]*)"/;
const MATERIAL_ASSET =
  /(?<=^|\/)assets\/(?:javascripts|stylesheets)\/(?:bundle|application|main)[.-]/;

export const mkdocs: InventoryReader = {
  isExhaustive: true,
  navigationPages: /^(?:search|404)\.html/,

  detect(page) {
    const searchRoot = findAssetRoot(page, SEARCH_SCRIPT);
    const isMkDocs =
      GENERATOR.test(page.generators) ||
      BUILT_IN_THEME.test(page.html) ||
      (searchRoot && BASE_URL.test(page.html));
    if (!isMkDocs) return undefined;
    const root =
      searchRoot ??
      findDeclaredRoot(page, MATERIAL_BASE) ??
      findAssetRoot(page, MATERIAL_ASSET) ??
      findDeclaredRoot(page, BASE_URL);
    return root && createSource('mkdocs', root, 'search/search_index.json');
  },

  async parse({ root }, { body }) {
    const { stripMarkup } = await loadHtmlParser();
    // A page's record precedes those of its sections. Before 1.0, locations start with a slash.
    const links = requireArray(parseJson(body), 'docs').map(
      (record) =>
        [
          `./${requireString(record, 'location').replace(/^\//, '')}`,
          stripMarkup(getString(record, 'title')),
        ] as const,
    );
    return { entries: createEntries(links, root), next: [] };
  },
};
