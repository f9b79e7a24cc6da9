import type { Link, UnconfirmedReason, VerifiedDiff } from '@mapmill/contracts';
import { getPageKey } from '@mapmill/urls';
import { getHost } from '../map-metadata.ts';
import { isExistingPage, type Baseline, type BaselinePage } from './baseline.ts';
import { ChangeDetector } from './changes.ts';
import { visitInSlices, type BaselineMatch } from './match-baseline.ts';
import {
  classifyResponse,
  getMoveTarget,
  getStatusClass,
  isSiteFailing,
  MIN_OUTAGE_PAGES,
  pickResponseFields,
  type PageResponse,
  type Verdict,
} from './responses.ts';
import { createSelectionFilter } from './selection-filter.ts';
import { createUnreadSourceFilter } from './unread-sources.ts';
import type { Verdicts } from './verification.ts';

export interface BaselineUpdate {
  baseline: Baseline;
  /** `unconfirmed` has every unconfirmed page. The other lists have each change once. */
  changes: Omit<VerifiedDiff, 'complete' | 'warning'>;
  /** The number of pages that entered or left the baseline without a change. */
  baselined: number;
  /** Set if nearly every `lastmod` moved. */
  warning: string | undefined;
}

/** Returns a site's changes and its next baseline. `verdicts` are those of the absent pages. */
export async function advanceBaseline(
  match: BaselineMatch,
  verdicts: Verdicts,
  now: Date,
): Promise<BaselineUpdate> {
  const { map, previous, current, listed, absent, isFallback } = match;
  const transitions = new PageTransitions(match, now.toISOString());
  const isReportable = await createAdditionFilter(match);
  const isOutage = map.checkPages && areListedPagesFailing(match);

  await visitInSlices(listed.values(), ({ link, page }) => {
    if (isFallback) transitions.keep(page && { ...page, unconfirmed: undefined });
    else if (page) transitions.updateListed(page, link, isOutage);
    else transitions.addListed(link, isReportable(link));
  });
  await visitInSlices(absent, (page) => transitions.updateAbsent(page, verdicts.get(page.url)));
  transitions.addMoveTargets(await createSelectionFilter(current, { selection: {} }));

  const { pages, changes, silentCount, detector } = transitions;
  // `upgradePage` has been applied, so the limitations are current even after a fallback.
  const metadata =
    isFallback && previous ? { ...previous, limitations: current.limitations } : current;
  return {
    baseline: { metadata, pages },
    changes,
    baselined: silentCount + match.deselectedCount,
    warning: detector.rebuildWarning,
  };
}

/** Moves each page of a site to its next state, and collects the changes. */
class PageTransitions {
  readonly pages: BaselinePage[] = [];
  readonly changes: BaselineUpdate['changes'] = {
    added: [],
    removed: [],
    changed: [],
    unlisted: [],
    unconfirmed: [],
  };
  readonly detector: ChangeDetector;
  silentCount = 0;
  readonly #match: BaselineMatch;
  readonly #now: string;
  readonly #hasRenderedPages: boolean;

  constructor(match: BaselineMatch, now: string) {
    this.#match = match;
    this.#now = now;
    this.#hasRenderedPages = (match.map.metadata.diagnostics ?? []).some(
      ({ code }) => code === 'browser_used',
    );
    // With `checkPages`, dates are ignored, and version 0.2.0 did not store them.
    const ignoresDates = match.previous?.checks_pages && (match.map.checkPages || match.isUpgrade);
    this.detector = new ChangeDetector({ comparesDates: !ignoresDates, isSameVersion: true });
  }

  keep(page: BaselinePage | undefined): void {
    if (page) this.pages.push(page);
  }

  addListed(link: Link, isReportable: boolean): void {
    const verdict = classifyResponse(link);
    // A redirect is the only record of its target, unless the target is listed too.
    const isPage =
      verdict.kind !== 'removed' ||
      (verdict.movedTo !== undefined && !this.#match.listed.has(getPageKey(verdict.movedTo)));
    if (!isPage) return this.keep({ ...link, removed: true });
    this.keep(link);
    if (isReportable) this.changes.added.push(link);
    else this.silentCount += 1;
  }

  updateListed(page: BaselinePage, listedLink: Link, isOutage: boolean): void {
    const { checkPages } = this.#match.map;
    // A page keeps its URL variant, so that every change of it has the same URL.
    const link = listedLink.url === page.url ? listedLink : { ...listedLink, url: page.url };
    const verdict = classifyResponse(link);
    if (!isExistingPage(page)) {
      if (checkPages && verdict.kind !== 'live') return this.keep(page);
      return this.addListed(link, checkPages);
    }
    if (verdict.kind === 'removed' && !(verdict.movedTo && getMoveTarget(page))) {
      if (isOutage) return this.#keepUnconfirmed(page, 'site_failing', link);
      this.#reportRemoval(page, verdict, page.inherited === true);
      return this.keep({ ...link, removed: true });
    }
    if (isOutage) return this.keep({ ...page, unconfirmed: undefined });

    this.#reportChange(page, link);
    // A page that only the seed page lists while its sitemap fails keeps its `lastmod`.
    const losesSitemap = page.source === 'sitemap' && link.source !== 'sitemap';
    const next = losesSitemap ? { ...link, source: page.source, lastmod: page.lastmod } : link;
    const hasContent = !checkPages || getStatusClass(link) === 'ok';
    this.keep(hasContent ? next : { ...next, ...mergeResponses(page, link) });
  }

  updateAbsent(stored: BaselinePage, verdict: Verdict | undefined): void {
    const { map, isFallback } = this.#match;
    // The record of a removal is needed only while the site may still list the URL.
    if (!isExistingPage(stored)) return this.keep(map.metadata.truncated ? stored : undefined);

    const reason = verdict?.kind === 'unconfirmed' ? verdict.reason : undefined;
    if (!verdict || reason === 'not_requested' || reason === 'site_failing') {
      if (stored.unlisted && !stored.unconfirmed) return this.keep(stored);
      const lastReason = reason === 'site_failing' ? reason : stored.unconfirmed?.reason;
      return this.#keepUnconfirmed(stored, lastReason ?? 'not_requested', verdict?.response);
    }

    const page = { ...stored, verified_at: this.#now };
    // Only links were filtered differently: an entry that has left a sitemap is a change.
    const mayBeFiltered = page.inherited === true && page.source === 'page';
    if (verdict.kind === 'removed') return this.#reportRemoval(page, verdict, mayBeFiltered);
    if (verdict.kind === 'unconfirmed')
      return this.#keepUnconfirmed(page, verdict.reason, verdict.response);
    // One failure of a sitemap does not unlist its pages.
    if (!page.unlisted && (isFallback || (map.metadata.truncated && !page.unconfirmed)))
      return this.#keepUnconfirmed(page, 'map_incomplete', verdict.response);

    const next = { ...toLink(page), ...pickResponseFields(verdict.response) };
    // Verification does not render, so its content is not comparable with that of a rendered page.
    if (page.url.includes('#') || this.#hasRenderedPages)
      Object.assign(next, { fingerprint: page.fingerprint, noindex: page.noindex });
    if (page.unlisted) this.#reportChange(page, next);
    else if (!mayBeFiltered) this.changes.unlisted.push(next);
    this.keep({ ...next, unlisted: true, verified_at: this.#now });
  }

  /** Adds the pages that removed pages redirect to, if the site does not list them. */
  addMoveTargets(isSelected: (link: Link) => boolean): void {
    const moves = this.changes.removed.filter((link) => link.moved_to);
    if (moves.length === 0) return;
    const knownKeys = new Set(this.pages.map(({ url }) => getPageKey(url)));
    const siteHost = getHost(this.#match.map.metadata.url ?? '');
    for (const { moved_to: url = '', source } of moves) {
      const link = { url, source };
      if (knownKeys.has(getPageKey(url)) || getHost(url) !== siteHost || !isSelected(link))
        continue;
      knownKeys.add(getPageKey(url));
      this.changes.added.push(link);
      // With the source `page`, the first `lastmod` that a sitemap gives it is not a change.
      this.keep({ url, source: 'page', unlisted: true });
    }
  }

  #reportChange(page: BaselinePage, link: Link): void {
    const reason = this.detector.getReason(page, link);
    if (reason) this.changes.changed.push({ ...link, reason, previous_lastmod: page.lastmod });
  }

  /** A page that a previous version listed may have been a soft 404 all along. */
  #reportRemoval(page: BaselinePage, verdict: Verdict & { kind: 'removed' }, isInherited: boolean) {
    const { response, movedTo } = verdict;
    const link = { ...toLink(page), ...pickResponseFields(response), moved_to: movedTo };
    if (isInherited && response.soft_404) this.silentCount += 1;
    else this.changes.removed.push(link);
  }

  #keepUnconfirmed(page: BaselinePage, reason: UnconfirmedReason, response?: PageResponse): void {
    const { since = this.#now, status_code: lastStatus } = page.unconfirmed ?? {};
    const status = response?.final_status_code ?? response?.status_code ?? lastStatus;
    this.keep({ ...page, unconfirmed: { reason, status_code: status, since } });
    this.changes.unconfirmed.push({ ...toLink(page), reason });
  }
}

/** Returns a predicate for the new links that the previous maps would have listed. */
async function createAdditionFilter({ map, previous, current, listed, isUpgrade }: BaselineMatch) {
  if (!previous) return () => false;
  const wasSelected = await createSelectionFilter(previous, current);
  const knownLanguages = new Set(listed.values().map(({ link, page }) => page && link.lang));
  const { unread, sitemap_urls: sitemapUrls } = previous;
  const isUnread = createUnreadSourceFilter(unread, map.metadata, sitemapUrls, knownLanguages);
  // This version follows more kinds of links than the previous one.
  const followsMoreLinks = isUpgrade && map.metadata.coverage === 'links';
  return (link: Link): boolean =>
    wasSelected(link) && !isUnread(link) && !(followsMoreLinks && link.source === 'page');
}

function areListedPagesFailing({ listed, map }: BaselineMatch): boolean {
  const seedKey = getPageKey(map.metadata.url ?? '');
  const verdicts: Verdict[] = [];
  for (const [key, { link }] of listed) {
    if (key === seedKey || (link.status_code === undefined && link.error === undefined)) continue;
    const verdict = classifyResponse(link);
    if (verdict.kind === 'live') return false;
    verdicts.push(verdict);
  }
  return verdicts.length >= MIN_OUTAGE_PAGES && isSiteFailing(verdicts);
}

/** Keeps the last known content of a page whose response has none, and its last conclusive status. */
function mergeResponses(page: BaselinePage, link: Link): Partial<BaselinePage> {
  const { fingerprint, noindex, inherited } = page;
  const fields = pickResponseFields(getStatusClass(link) ? link : page);
  return { ...fields, fingerprint, noindex, inherited };
}

function toLink(page: BaselinePage): Link {
  const {
    removed: _a,
    unlisted: _b,
    unconfirmed: _c,
    verified_at: _d,
    inherited: _e,
    ...link
  } = page;
  return link;
}
