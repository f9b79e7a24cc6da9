import { getField, getString, getValues, parseJson, requireArray, requireString } from './json.ts';
import {
  createEntries,
  createSource,
  findAssetRoot,
  InventoryError,
  type InventoryReader,
  type InventorySource,
} from './reader.ts';

const API_LINK = /(?<=^|\/)(?:api\.php\?action=rsd|load\.php\?(?:debug=\w+&)?lang=)/;
const ALL_PAGES = {
  action: 'query',
  format: 'json',
  list: 'allpages',
  apfilterredir: 'nonredirects',
  aplimit: 'max',
};
const SITE_INFO = { meta: 'siteinfo', siprop: 'general|namespaces' };
/** The characters that MediaWiki does not escape in links: `$ , / : ; @`. */
const UNESCAPED_CHARACTERS = /%(?:2[4CF]|3[AB]|40)/g;

export const mediawiki: InventoryReader = {
  isExhaustive: true,
  // Titles with a namespace prefix (in any language), and the tools of a page.
  navigationPages:
    /(?::|%3A)(?!_)|[?&](?:action|oldid|curid|diff|search|mobileaction|redirect)=|^(?:index\.php)?$/i,

  detect(page) {
    const scriptDirectory = findAssetRoot(page, API_LINK);
    if (!scriptDirectory) return undefined;
    // With short URLs, the articles (/wiki/) are beside the scripts (/w/).
    let root = scriptDirectory;
    while (!page.url.pathname.startsWith(root.pathname)) root = new URL('..', root);
    const query = new URLSearchParams({ ...ALL_PAGES, ...SITE_INFO });
    return createSource('mediawiki', root, `${scriptDirectory.href}api.php?${query.toString()}`);
  },

  parse(source, { body }) {
    const json = parseJson(body);
    const errorCode = getString(json, 'error', 'code');
    if (errorCode)
      throw new InventoryError(`the API returned the error "${errorCode.slice(0, 100)}"`);
    const context = source.context ?? readSiteInfo(getField(json, 'query', 'general'));
    const links = requireArray(json, 'query', 'allpages').map((page) => {
      const title = requireString(page, 'title');
      const path = context.articlePath!.replace('$1', () => encodeTitle(title));
      return [title === context.rootTitle ? '/' : path, title] as const;
    });

    const otherNamespaces = getValues(json, 'query', 'namespaces')
      .filter(
        (namespace) => ![undefined, false].includes(getField(namespace, 'content') as boolean),
      )
      .map((namespace) => Number(getField(namespace, 'id')))
      .filter((id) => id > 0)
      .map((id) => ({ apnamespace: String(id) }));
    const next = [...readContinuation(source, json), ...otherNamespaces].map((parameters) =>
      createSource('mediawiki', source.root, buildApiUrl(source, parameters), context),
    );
    return { entries: createEntries(links, source.root), next };
  },
};

function readSiteInfo(general: unknown): Record<string, string> {
  const articlePath = requireString(general, 'articlepath');
  if (!articlePath.includes('$1')) throw new InventoryError('its "articlepath" has no $1');
  // A flag is an empty string in format version 1, and a boolean in version 2.
  const isMainPageAtRoot = (getField(general, 'mainpageisdomainroot') ?? false) !== false;
  return { articlePath, rootTitle: isMainPageAtRoot ? requireString(general, 'mainpage') : '' };
}

function readContinuation({ url }: InventorySource, json: unknown): Record<string, string>[] {
  // Before 1.26 the key is `query-continue`, and before 1.20 the parameter is `apfrom`.
  const continuation = getField(json, 'continue') ?? getField(json, 'query-continue', 'allpages');
  if (continuation === undefined) return [];
  const name = getField(continuation, 'apfrom') === undefined ? 'apcontinue' : 'apfrom';
  const field = getField(continuation, name);
  const value = typeof field === 'number' ? String(field) : requireString(continuation, name);
  const { searchParams } = new URL(url);
  if (searchParams.get(name) === value) throw new InventoryError(`its "${name}" does not advance`);
  return [{ apnamespace: searchParams.get('apnamespace') ?? '0', [name]: value }];
}

function buildApiUrl(source: InventorySource, parameters: Record<string, string>): string {
  return new URL(`?${new URLSearchParams({ ...ALL_PAGES, ...parameters }).toString()}`, source.url)
    .href;
}

function encodeTitle(title: string): string {
  return encodeURIComponent(title.toWellFormed().replaceAll(' ', '_'))
    .replace(UNESCAPED_CHARACTERS, decodeURIComponent)
    .replaceAll("'", '%27');
}
