import { MAX_INLINKS, type HreflangError } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';
import { isDefaultHreflang, isValidHreflang, type Translation } from '../model/hreflang.ts';
import { isDeadChain, type PageResult } from '../model/page-record.ts';
import { detach } from '../model/site-text.ts';

const MAX_STORED_CHARACTERS = 32 * 1024 * 1024;
/** Bounds the size of a stored result. Beyond it, each error has one inlink. */
const MAX_TOTAL_INLINKS = 50_000;
const MAX_ERRORS = 50_000;
const SEPARATOR = '\0';

/** The pages that declare the same annotations, as the translations of one page do. */
interface Cluster {
  /** Each annotation as `URL CODE`, sorted and joined with `SEPARATOR`. */
  text: string;
  checksCodes: boolean;
  sourceUrls: string[];
  /** The page keys of the annotations' targets, computed on demand. */
  targetKeys?: Set<string>;
}

/** Returns the results of the requests for an annotation's URL. It is empty if there were none. */
type ChainGetter = (url: string) => readonly PageResult[];

/** The `hreflang` annotations of an audit's pages and sitemap entries. */
export class HreflangIndex {
  readonly #clusters = new Map<string, Cluster>();
  /** A page can have annotations in its HTML and in a sitemap. */
  readonly #clustersBySource = new Map<string, Cluster[]>();
  #storedCharacters = 0;

  /** False if annotations were dropped at `MAX_STORED_CHARACTERS`. */
  get isComplete(): boolean {
    return this.#storedCharacters <= MAX_STORED_CHARACTERS;
  }

  /** `checksCodes` is false if the codes of `translations` are not as the site wrote them. */
  add(sourceUrl: string, translations: readonly Translation[], checksCodes: boolean): void {
    if (translations.length === 0 || !this.isComplete) return;
    const lines = new Set(translations.map(({ url, hreflang }) => `${url} ${hreflang}`));
    const text = [...lines].sort().join(SEPARATOR);
    const cluster = this.#clusters.getOrInsertComputed(text, () => {
      this.#storedCharacters += text.length;
      return { text, checksCodes, sourceUrls: [] };
    });
    cluster.checksCodes ||= checksCodes;
    this.#storedCharacters += sourceUrl.length;
    cluster.sourceUrls.push(detach(sourceUrl));
    this.#clustersBySource.getOrInsert(detach(getPageKey(sourceUrl)), []).push(cluster);
  }

  /** One error for each target and reason. Its inlinks are the pages that declare the target. */
  findErrors(getChain: ChainGetter): HreflangError[] {
    const errors = new Map<string, HreflangError>();
    const reportedInlinks = new Set<string>();
    for (const cluster of this.#clusters.values()) {
      for (const [{ url, hreflang }, reason, sourceUrls] of this.#checkCluster(cluster, getChain)) {
        const key = `${reason} ${url}`;
        if (sourceUrls.length === 0 || (errors.size === MAX_ERRORS && !errors.has(key))) continue;
        const error = errors.getOrInsert(key, { url, reason, inlink_count: 0, inlinks: [] });
        for (const sourceUrl of sourceUrls) {
          const inlinkKey = `${key} ${sourceUrl}`;
          if (reportedInlinks.has(inlinkKey)) continue;
          const maxLength = reportedInlinks.size < MAX_TOTAL_INLINKS ? MAX_INLINKS : 1;
          if (++error.inlink_count > maxLength) continue;
          reportedInlinks.add(inlinkKey);
          error.inlinks.push({ url: sourceUrl, text: hreflang });
        }
      }
    }
    return [...errors.values()];
  }

  *#checkCluster(
    cluster: Cluster,
    getChain: ChainGetter,
  ): Generator<[Translation, HreflangError['reason'], sourceUrls: string[]], void> {
    const translations = parseTranslations(cluster);
    const ownKeys = getTargetKeys(cluster, getChain);
    const sourceUrls = cluster.sourceUrls;
    const unlistedSourceUrls = sourceUrls.filter((url) => !ownKeys.has(getPageKey(url)));
    for (const translation of translations) {
      const { url, hreflang } = translation;
      if (cluster.checksCodes && !isValidHreflang(hreflang))
        yield [translation, 'invalid_code', sourceUrls];
      const chain = getChain(url);
      const target = chain.at(-1);
      if (!target || target.outcome === 'blocked') continue;
      if (isDeadChain(chain) || (target.status ?? 0) >= 400) {
        yield [translation, 'dead_target', sourceUrls];
      } else if (target.outcome === 'page' && this.isComplete && !isDefaultHreflang(hreflang)) {
        const targetKey = getPageKey(target.url);
        const targetClusters = this.#clustersBySource.get(targetKey) ?? [];
        const lacksReturnLink = (sourceUrl: string): boolean => {
          const key = getPageKey(sourceUrl);
          if (key === targetKey || !isIndexablePage(getChain(sourceUrl)[0])) return false;
          return !targetClusters.some((other) => getTargetKeys(other, getChain).has(key));
        };
        const candidates = targetClusters.includes(cluster) ? unlistedSourceUrls : sourceUrls;
        yield [translation, 'missing_return_link', candidates.filter(lacksReturnLink)];
      }
    }
  }
}

function parseTranslations({ text }: Cluster): Translation[] {
  return text.split(SEPARATOR).map((line) => {
    const urlEnd = line.indexOf(' ');
    return { url: line.slice(0, urlEnd), hreflang: line.slice(urlEnd + 1) };
  });
}

/** A return link through a redirect counts as a link to the redirect's target. */
function getTargetKeys(cluster: Cluster, getChain: ChainGetter): Set<string> {
  return (cluster.targetKeys ??= new Set(
    parseTranslations(cluster).map(({ url }) => getPageKey(getChain(url).at(-1)?.url ?? url)),
  ));
}

/** Search engines ignore the annotations of a page that they do not index. */
function isIndexablePage(page: PageResult | undefined): boolean {
  if (page?.outcome !== 'page' || page.isSoft404) return false;
  return !page.metadata?.noindex && !page.metadata?.canonical;
}
