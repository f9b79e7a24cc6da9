import { type Link, type MapDiff } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import {
  getHost,
  hasLimitation,
  isGone,
  type LinkBatches,
  type MapMetadata,
} from '../map-metadata.ts';
import { getPageKey } from '@mapmill/urls';
import { ChangeDetector } from './changes.ts';
import type { Comparison, PreviousPage } from './comparison.ts';
import { pickResponseFields, type PageResponse } from './responses.ts';
import { createSourceCheck } from './source-checks.ts';
import { findMismatch, createOptionCheck } from './option-checks.ts';

/** One input of a diff: a result's metadata and its links. */
export interface DiffSide extends MapMetadata {
  batches: LinkBatches;
  /** False for a file whose format drops `lastmod`. */
  hasDates?: boolean;
}

export interface DiffOptions {
  /** Match pages by path and query alone, to compare a site with its copy on another host. */
  ignoreHost?: boolean | undefined;
}

interface InferenceOptions {
  /** If false, every absent page is unconfirmed, and `warning` concerns only changed pages. */
  infers?: boolean;
}

const UNCHECKED_REASON =
  'the previous map did not check the page, which may have been dead already';

/** Returns the differences between two maps. Each list keeps the order of its map. */
export async function diffMaps(
  previous: DiffSide,
  current: DiffSide,
  { ignoreHost = false, infers = true }: DiffOptions & InferenceOptions = {},
): Promise<MapDiff> {
  const getKey = ignoreHost ? getKeyWithoutHost : getPageKey;
  const pages = new Map<string, PreviousPage>();
  for await (const batch of previous.batches) {
    for (const link of batch) {
      const key = getKey(link.url);
      if (!pages.has(key)) pages.set(key, { link, currentSource: undefined });
    }
  }

  const changes = new ChangeDetector({
    comparesDates: previous.hasDates !== false && current.hasDates !== false,
    isSameVersion:
      hasLimitation(previous, 'text_only_fingerprints') ===
      hasLimitation(current, 'text_only_fingerprints'),
  });
  const added = new Map<string, Link>();
  const changed: MapDiff['changed'] = [];
  const brokenLinks = current.evidence?.broken_links ?? [];
  const goneResponses = new Map<string, PageResponse>(
    brokenLinks.filter(isGone).map((link) => [getKey(link.url), link]),
  );
  for await (const batch of current.batches) {
    for (const link of batch) {
      const key = getKey(link.url);
      const page = pages.get(key);
      // With `checkPages`, a dead sitemap entry is listed, but it does not count as a page.
      if (isGone(link)) {
        goneResponses.set(key, link);
        continue;
      }
      // A broken link may be a URL variant of a live page, such as /about/ for /about.
      if (goneResponses.get(key)?.url !== link.url) goneResponses.delete(key);
      if (!page || isRestored(page.link, link)) {
        if (!added.has(key)) added.set(key, link);
      } else if (!page.currentSource) {
        const reason = changes.getReason(page.link, link);
        if (reason) changed.push({ ...link, reason, previous_lastmod: page.link.lastmod });
      }
      if (page) page.currentSource ??= link.source;
    }
  }

  const isMigration = ignoreHost && getHost(previous.url ?? '') !== getHost(current.url ?? '');
  const comparison = { previous, current, pages: [...pages.values()], getKey, isMigration };
  const { removed, unconfirmed, reasons } = classifyAbsences(
    comparison,
    [...added.values()],
    goneResponses,
    infers,
  );
  const warnings = [...reasons, ...getTruncationWarnings(previous, current)];
  const warning = [...(infers ? warnings : []), changes.warning].filter(Boolean).join(' ');
  return {
    added: [...added.values()],
    removed,
    changed,
    unconfirmed,
    complete: warnings.length === 0,
    ...(warning && { warning }),
  };
}

function getKeyWithoutHost(url: string): string {
  return getPageKey(url).replace(/^[^/?#]*/, '');
}

function isRestored(before: Link, after: Link): boolean {
  return isGone(before) && after.status_code !== undefined && after.status_code < 400;
}

/** Classifies absent pages as removed or unconfirmed. `reasons` has one sentence for each cause. */
function classifyAbsences(
  comparison: Comparison,
  added: Link[],
  goneResponses: Map<string, PageResponse>,
  infers: boolean,
) {
  const mismatch = findMismatch(comparison);
  const checkSource = createSourceCheck(comparison);
  const checkOptions = createOptionCheck(comparison, added);
  const removed: Link[] = [];
  const unconfirmed: Link[] = [];
  const counts = new Map<string, number>(mismatch ? [[mismatch, 0]] : []);

  const wasChecked = comparison.pages.some(({ link }) => link.status_code !== undefined);

  for (const { link, currentSource } of comparison.pages) {
    const gone =
      goneResponses.size > 0 ? goneResponses.get(comparison.getKey(link.url)) : undefined;
    if (isGone(link) || (currentSource && !gone)) continue;
    const isUnchecked = wasChecked && link.status_code === undefined;
    // A request cannot show whether the page was dead when the previous map was made.
    if (gone && isUnchecked && !infers) continue;
    const reason = gone
      ? isUnchecked && UNCHECKED_REASON
      : (mismatch ?? checkSource(link) ?? checkOptions(link));
    const isRemoved = !reason && (infers || gone);
    // An absent page has no current status, and its previous one would mislead.
    const hasStatus = gone ?? link.status_code;
    (isRemoved ? removed : unconfirmed).push(
      hasStatus ? { ...link, ...pickResponseFields(gone ?? { url: link.url }) } : link,
    );
    if (reason) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }

  const reasons = [...counts].map(([reason, count]) =>
    count > 0
      ? `${formatCount(count, 'absence is', 'absences are')} unconfirmed: ${reason}.`
      : `The lists may differ although the site has not changed: ${reason}.`,
  );
  return { removed, unconfirmed, reasons };
}

export function getTruncationWarnings(previous: MapMetadata, current: MapMetadata): string[] {
  const sides = [
    ['previous', previous, 'absence proves nothing: a URL listed as added may have existed before'],
    ['current', current, 'absence proves nothing, and it may lack additions and changes'],
  ] as const;
  return sides
    .filter(([, { truncated }]) => truncated !== false)
    .map(([name, { truncated }, effect]) => {
      const state = truncated ? 'was truncated' : 'has no `truncated` field';
      return `The ${name} map ${state}, so ${effect}.`;
    });
}
