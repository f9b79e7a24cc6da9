import { getPageKey, stripFragment } from '@mapmill/urls';
import { hasSameContent, type PageRecord } from '../model/page-record.ts';

/** Constant, so that a map's requests are repeatable and a site's operator can recognise them. */
export const PROBE_NAME = 'mapmill-nonexistent-page-7c1e5b';
const MAX_PROBED_HOSTS = 20;

/** Recognises the responses that mean "not found" without an error status. */
export class Soft404Detector {
  /** The pages that are never soft 404s, although a site may serve them for every unknown URL. */
  readonly #homeKeys: Set<string>;
  readonly #directory: string;
  readonly #siteHost: string;
  /** Each probed host's response to a nonexistent URL, once it has been processed. */
  readonly #probes = new Map<string, PageRecord | undefined>();
  /** The probe keys of the documents that have rendered different content for two hash routes. */
  readonly #hashRouters = new Set<string>();

  /** The site's host is probed in `directory`, which is empty for its root. */
  constructor(seedUrls: string[], site: URL, directory: string) {
    this.#homeKeys = new Set(seedUrls.map(getPageKey));
    this.#siteHost = getHostKey(site.href);
    this.#directory = directory;
  }

  /** The first time that it is called for a host or a hash-routed app, returns a nonexistent URL. */
  createProbeUrl(url: string): string | undefined {
    const host = getProbeKey(url);
    if (this.#probes.has(host) || this.#probes.size === MAX_PROBED_HOSTS) return undefined;
    this.#probes.set(host, undefined);
    if (url.includes('#')) return url.replace(/(#!?\/?).*/s, `$1${PROBE_NAME}`);
    return new URL(`${host === this.#siteHost ? this.#directory : ''}/${PROBE_NAME}`, url).href;
  }

  addProbe(record: PageRecord): void {
    this.#probes.set(getProbeKey(record.url), record);
  }

  /** `documentHash` is the `contentHash` of the page at a hash route's URL without the route. */
  isSoft404(record: PageRecord, documentHash?: string): boolean {
    const { url, outcome, status, redirectUrl, contentHash, isNotFoundPage } = record;
    if (outcome === 'page' && isNotFoundPage) return true;
    const host = getProbeKey(url);
    const probe = this.#probes.get(host);
    if (url.includes('#') && !redirectUrl) {
      if (contentHash && contentHash !== probe?.contentHash) this.#hashRouters.add(host);
      // A page without a router ignores the fragment, and a router may default to its home route.
      if (!this.#hashRouters.has(host) || contentHash === documentHash) return false;
    }
    if (!probe || probe.status !== status || probe.outcome !== outcome) return false;
    const key = getPageKey(url);
    if (key === host || this.#homeKeys.has(key)) return false;
    if (!redirectUrl) return hasSameContent(record, probe);
    const target = getTargetKey(redirectUrl);
    return target === getTargetKey(probe.redirectUrl ?? '') && target !== key;
  }
}

function getProbeKey(url: string): string {
  return url.includes('#') ? `${getPageKey(stripFragment(url))}#` : getHostKey(url);
}

function getHostKey(url: string): string {
  return getPageKey(url.slice(0, url.indexOf('/', 'https://'.length) + 1));
}

/** The query of an error page often repeats the requested URL. */
function getTargetKey(url: string): string {
  return getPageKey(
    url.replace(/\?.*/s, (query) => (/^\?(?:title|p|page_id|id)=/.test(query) ? query : '')),
  );
}
