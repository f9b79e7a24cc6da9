import { parseWebUrl } from '@mapmill/urls';
import { Entry } from '../../model/entry.ts';
import { getField, getString, getValues, parseJson, requireArray, requireString } from './json.ts';
import {
  createSource,
  findAssetRoot,
  InventoryError,
  loadHtmlParser,
  type InventoryReader,
  type InventorySource,
} from './reader.ts';

/** The target of `rel="https://api.w.org/"`, relative to the site's home. */
const API_ROOT = /(?<=^|\/)(?:(?:index\.php\/)?wp-json\/|(?:index\.php)?\?rest_route=\/)$/;
const PAGE_SIZE = 100;
/** How many result pages are requested without waiting for each other. */
const PAGE_BATCH_SIZE = 8;
/**
 * Post types of WordPress and of common plugins that have no public pages. The API does not tell
 * anonymous clients which types are public.
 */
const INTERNAL_TYPE =
  /^(?:attachment|nav_menu_item|feedback|(?:wp|jp|jb|jetpack|elementor|e|acf|kadence|gblocks|et|rm|wpcf7|shop)[_-].*|.*[_-](?:templates?|blocks?|forms?|library|layouts?|popups?|patterns?))$/;

export const wordpress: InventoryReader = {
  isExhaustive: true,
  navigationPages: /^(?:index\.php)?(?:\?(?:post_type|post_format|taxonomy|attachment_id)=[^&]*)?$/,

  detect(page) {
    const root = findAssetRoot(page, API_ROOT);
    const apiPath = page.assets.map((href) => API_ROOT.exec(href)?.[0]).find(Boolean);
    return root && createSource('wordpress', root, `${apiPath}wp/v2/types`);
  },

  async parse(source, { headers, body }) {
    const json = parseJson(body);
    if (!source.context) return { entries: [], next: getCollections(source, json) };

    const { stripMarkup } = await loadHtmlParser();
    const root = new URL(source.root);
    const posts = requireArray(json);
    const entries = posts.flatMap((post) => {
      const url = parseWebUrl(requireString(post, 'link'), root);
      if (!url) return [];
      const entry = new Entry(url.href);
      const modified = getString(post, 'modified_gmt');
      entry.title = stripMarkup(getString(post, 'title', 'rendered')) || undefined;
      entry.lastmod = modified && `${modified}Z`;
      return entry;
    });
    const pageCount = Number(headers['x-wp-totalpages']);
    const pageNumbers = getNextPageNumbers(Number(source.context.page), pageCount, posts.length);
    const collection = source.context.collection!;
    return {
      entries,
      next: pageNumbers.map((page) => createPageSource(source.root, collection, page)),
    };
  },
};

function getCollections({ url, root }: InventorySource, types: unknown): InventorySource[] {
  if (!getField(types, 'post') && !getField(types, 'page')) {
    throw new InventoryError('it has neither the post type "post" nor "page"');
  }
  const apiRoot = url.slice(0, -'wp/v2/types'.length);
  return getValues(types).flatMap((type) => {
    const slug = getString(type, 'slug') ?? '';
    if (INTERNAL_TYPE.test(slug) || getField(type, 'viewable') === false) return [];
    const route = `${getString(type, 'rest_namespace') ?? 'wp/v2'}/${getString(type, 'rest_base') ?? slug}`;
    // A route with a placeholder belongs to a child type, such as a font face.
    return /^[\w/-]+$/.test(route) ? createPageSource(root, apiRoot + route, 1) : [];
  });
}

/** A proxy may remove `X-WP-TotalPages`. Then `pageCount` is NaN, and a full page has a successor. */
function getNextPageNumbers(page: number, pageCount: number, postCount: number): number[] {
  if (Number.isNaN(pageCount)) return postCount >= PAGE_SIZE ? [page + 1] : [];
  if ((page - 1) % PAGE_BATCH_SIZE !== 0) return [];
  const length = Math.min(PAGE_BATCH_SIZE, pageCount - page);
  return Array.from({ length }, (_, index) => page + 1 + index);
}

function createPageSource(root: string, collection: string, page: number): InventorySource {
  // Dates can be equal, so only the order by ID is stable between result pages.
  const query = `per_page=${PAGE_SIZE}&page=${page}&orderby=id&_fields=link,title,modified_gmt`;
  const url = `${collection}${collection.includes('?') ? '&' : '?'}${query}`;
  return createSource('wordpress', root, url, { collection, page: String(page) });
}
