import type { Link, MapDiff, VerifiedDiff } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { isGone, type MapMetadata } from '../map-metadata.ts';
import { diffMaps, getTruncationWarnings, type DiffOptions, type DiffSide } from './diff-maps.ts';
import { pickResponseFields } from './responses.ts';
import { selectControlUrls, verifyPages, type RequestPages } from './verification.ts';

type LoadedMap = Omit<DiffSide, 'batches'> & { links: Link[] };

/** Like `diffMaps`, but requests each absent page instead of inferring its removal. */
export async function diffAndVerifyMaps(
  previous: LoadedMap,
  current: LoadedMap,
  requestPages: RequestPages,
  options: DiffOptions = {},
): Promise<VerifiedDiff> {
  const toSide = (map: LoadedMap): DiffSide => ({ ...map, batches: [map.links] });
  const diff = await diffMaps(toSide(previous), toSide(current), { ...options, infers: false });
  const currentSite = current.url ?? current.links[0]?.url;
  const toRequestUrl = ({ url }: Link): string =>
    options.ignoreHost && currentSite
      ? url.replace(/^\w+:\/\/[^/?#]*/, () => new URL(currentSite).origin)
      : url;
  const listed = current.links.filter((link) => !isGone(link));
  const verdicts = await verifyPages(
    {
      urls: diff.unconfirmed.map(toRequestUrl),
      controlUrls: selectControlUrls(listed, current.url, 0),
    },
    requestPages,
  );

  const { added, removed, changed } = diff;
  const lists: Omit<VerifiedDiff, 'complete'> = {
    added,
    removed,
    changed,
    unlisted: [],
    unconfirmed: [],
  };
  for (const absent of diff.unconfirmed) {
    const verdict = verdicts.get(toRequestUrl(absent))!;
    const link = { ...absent, ...(verdict.response && pickResponseFields(verdict.response)) };
    if (verdict.kind === 'removed') lists.removed.push({ ...link, moved_to: verdict.movedTo });
    else if (verdict.kind === 'live') lists.unlisted.push(link);
    else lists.unconfirmed.push({ ...link, reason: verdict.reason });
  }
  return { ...lists, ...assessVerifiedDiff(lists, [previous, current], diff.warning) };
}

/** Returns `complete` and `warning` for a diff whose absent pages were requested. */
export function assessVerifiedDiff(
  { unconfirmed }: Pick<VerifiedDiff, 'unconfirmed'>,
  [previous, current]: [MapMetadata, MapMetadata],
  changeWarning: string | undefined,
): Pick<MapDiff, 'complete' | 'warning'> {
  const counts = [...Map.groupBy(unconfirmed, ({ reason }) => reason)].map(
    ([reason, { length }]) =>
      `${formatCount(length, 'absence is', 'absences are')} unconfirmed (${reason}).`,
  );
  const warnings = [...counts, ...getTruncationWarnings(previous, current)];
  const warning = [...warnings, changeWarning].filter(Boolean).join(' ');
  return { complete: warnings.length === 0, ...(warning && { warning }) };
}
