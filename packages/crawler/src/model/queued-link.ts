import {
  isRoute,
  normalizePath,
  stripFragment,
  stripRouteAnchor,
  stripTrackingParameters,
} from '@mapmill/urls';

/** A link in the frontier. One with `depth` 0 is a sitemap entry, which is already listed. */
export interface QueuedLink {
  url: string;
  /** If false, the link only keeps its position in the output order. */
  isFetched: boolean;
  depth: number;
  foundOn?: string | undefined;
  title?: string | undefined;
  lang?: string | undefined;
  /** The site did not publish this URL: it is a published one without its query. */
  isImplied?: boolean | undefined;
  /** Set if `foundOn` had no new content: the key under which such pages are counted. */
  redundantGroup?: string | undefined;
}

/** The key of a page's record: its URL without an anchor, but with a hash route. */
export function getRecordUrl({ href, hash }: URL): string {
  return isRoute(hash) ? stripRouteAnchor(href) : stripFragment(href);
}

/** Removes what does not justify another request: tracking parameters, session ids and anchors. */
export function normalizeUrl(url: URL): string {
  const { origin, search, hash } = url;
  const query = search && stripTrackingParameters(search);
  return origin + normalizePath(url) + query + (isRoute(hash) ? hash : '');
}
