import { getPageKey, isSameSite } from '@mapmill/urls';
import {
  createEntries,
  createSource,
  decompress,
  findAssetRoot,
  findDeclaredRoot,
  InventoryError,
  type InventoryReader,
  type InventorySource,
} from './reader.ts';

const ASSET =
  /(?<=^|\/)(?:_?static\/(?:documentation_options|doctools|sphinx_highlight)\.js|_static\/(?:pygments\.css|basic\.css|sphinx[\w-]*\.))/;
/** For themes that load their assets from another host. */
const DECLARED_ROOT =
  /(?:<(?:html|script)\b[^<>]{0,500}\bdata-(?:content|url)_root=|\bURL_ROOT:\s{0,20})["']([./]*)["']/;
const HEADER = /^# Sphinx inventory version 2\r?\n(?:#[^\n]*\n){3}/;
const MAX_HEADER_BYTES = 4096;
const DOCUMENT_ROLE = / std:doc -?\d+ /;

/** A sitemap with more entries than this lists pages, not versions. */
const MAX_VERSION_COUNT = 200;
/** `/en/any-branch/`, as on Read the Docs, or a final segment that is a version. */
const VERSION_ROOT =
  /\/(?:[a-z]{2}(?:[_-][a-z]{2,4})?\/[^/]+|latest|stable|dev(?:el(?:op)?)?|main|master|v?\d[\w.-]*)\/$/i;

export const sphinx: InventoryReader = {
  isExhaustive: true,
  navigationPages:
    /^(?:genindex[^/]*|[\w-]*modindex|search)(?:\.html|\/(?:index\.html)?)?(?:\?|$)|^_(?:modules|sources|static|images|downloads)\//,

  detect(page) {
    const root = findAssetRoot(page, ASSET) ?? findDeclaredRoot(page, DECLARED_ROOT);
    return root && createSource('sphinx', root, 'objects.inv');
  },

  async parse({ root }, { body }, maxBytes) {
    const header = HEADER.exec(body.toString('latin1', 0, MAX_HEADER_BYTES));
    if (!header) throw new InventoryError('it has no Sphinx inventory header of version 2');
    const rows = await decompress(body.subarray(header[0].length), maxBytes);
    const links = rows
      .split('\n')
      .map(parseDocumentRow)
      .filter((link) => link !== undefined);
    return { entries: createEntries(links, root), next: [] };
  },
};

/** A row is `name domain:role priority uri title`, and `$` and `-` abbreviate the name. */
function parseDocumentRow(row: string): [href: string, title: string] | undefined {
  const role = DOCUMENT_ROLE.exec(row);
  if (!role) return undefined;
  const name = row.slice(0, role.index);
  const rest = row.slice(role.index + role[0].length);
  // The dirhtml builder writes the name as the URI without escaping it, spaces included.
  const directory = `${name.replace(/\/index$/, '')}/`;
  const isUnescaped = rest.startsWith(`${directory} `);
  const uri = isUnescaped ? directory : rest.split(' ', 1)[0]!;
  const title = rest.slice(uri.length + 1).trim();
  const href = isUnescaped
    ? `./${uri.replace(/[#?]/g, encodeURIComponent)}`
    : uri.replace(/\$$/, () => name);
  return [href, title === '-' ? name : title.replace('<no title>', '')];
}

/** The inventories of a Sphinx manual's other versions, whose roots are among `sitemapUrls`. */
export function getVersionInventories(
  source: InventorySource,
  sitemapUrls: string[],
): InventorySource[] {
  if (source.software !== 'sphinx' || sitemapUrls.length > MAX_VERSION_COUNT) return [];
  const ownRoot = new URL(source.root);
  const getDepth = ({ pathname }: URL) => pathname.split('/').length;
  const rootsByKey = new Map<string, URL>();
  for (const href of sitemapUrls) {
    const url = URL.parse(href);
    if (!url || url.search || !isSameSite(url, ownRoot) || /(?<!\/index)\.html$/.test(url.pathname))
      continue;
    const root = new URL(ownRoot.origin + url.pathname.replace(/\/index\.html$|\/?$/, '/'));
    if (getDepth(root) === getDepth(ownRoot) && VERSION_ROOT.test(root.pathname)) {
      rootsByKey.set(getPageKey(root.href), root);
    }
  }
  rootsByKey.delete(getPageKey(source.root));
  return [...rootsByKey.values()].map((root) => createSource('sphinx', root, 'objects.inv'));
}
