import { isFinal, type Run, type SitemapDetail, type SitemapOutcome } from '@mapmill/contracts';
import type { Changes } from '../changes/use-changes.ts';
import { Stats, type Stat } from '../design/stats.tsx';
import { useNow } from '../design/time.tsx';
import { formatBytes, formatNumber, formatDuration } from '../text/numbers.ts';
import { formatDateTime } from '../text/times.ts';

/**
 * Returns the result's URL count, or the progress count of an active run. Undefined for a failed or
 * cancelled run.
 */
export function getUrlCount(run: Run): number | undefined {
  return isFinal(run.status) ? run.result_data?.total : run.progress.links;
}

interface RunStatsProps {
  run: Run;
  sitemaps?: SitemapDetail[] | undefined;
  changes?: Changes;
}

export function RunStats({ run, sitemaps, changes }: RunStatsProps) {
  const { pages_read: pagesRead, pages_found: pagesFound = 0, bytes } = run.progress;
  const stats: Stat[] = [buildUrlsStat(run), buildSitemapsStat(run, sitemaps)];
  if (pagesRead !== undefined) stats.push(buildFractionStat('Pages read', pagesRead, pagesFound));
  const { pages_rendered: pagesRendered } = run.progress;
  if (pagesRendered) stats.push({ label: 'Pages rendered', value: formatNumber(pagesRendered) });
  if (changes?.previousRun && changes.isEnabled)
    stats.push(buildChangesStat(changes.previousRun, changes));
  else if (pagesRead === undefined) stats.push({ label: 'Data read', value: formatBytes(bytes) });
  stats.push({ label: 'Duration', value: <Duration run={run} /> });
  return <Stats stats={stats} />;
}

function buildUrlsStat(run: Run): Stat {
  const urls = getUrlCount(run);
  const isIncomplete = run.outcome === 'truncated' || run.outcome === 'partial';
  const finalNote = isIncomplete ? 'not complete' : undefined;
  return {
    label: 'URLs',
    value: urls === undefined ? '–' : formatNumber(urls),
    note: isFinal(run.status) ? finalNote : 'so far',
  };
}

// Counts `sitemaps` for a completed run, because `progress` includes prefetched documents that were
// discarded.
function buildSitemapsStat(
  { progress, result_data: result }: Run,
  sitemaps: SitemapDetail[] | undefined,
): Stat {
  const label = 'Sitemaps read';
  if (!result) return buildFractionStat(label, progress.sitemaps_read, progress.sitemaps_found);
  if (!sitemaps) return { label, value: '–' };
  const countOutcome = (expected: SitemapOutcome) =>
    sitemaps.filter(({ outcome }) => outcome === expected).length;
  const partialCount = countOutcome('partial');
  const stat = buildFractionStat(
    label,
    countOutcome('read') + partialCount,
    sitemaps.length - countOutcome('duplicate'),
  );
  if (partialCount === 0) return stat;
  return { ...stat, note: `${stat.note ?? ''} (${formatNumber(partialCount)} partly)`.trim() };
}

function buildFractionStat(label: string, done: number, all: number): Stat {
  return {
    label,
    value: formatNumber(done),
    note: all > done ? `of ${formatNumber(all)}` : undefined,
  };
}

function buildChangesStat(previousRun: Run, { query: { data: diff } }: Changes): Stat {
  const label = `Since ${formatDateTime(previousRun.created_at)}`;
  if (!diff) return { label, value: '–' };
  const value = `+${formatNumber(diff.added.length)} −${formatNumber(diff.removed.length)}`;
  return { label, value, note: diff.complete ? undefined : 'uncertain' };
}

export function Duration({ run }: { run: Run }) {
  if (run.status === 'processing' && run.started_at) return <Elapsed since={run.started_at} />;
  return run.processing_time_ms === null ? '–' : formatDuration(run.processing_time_ms);
}

function Elapsed({ since }: { since: string }) {
  const seconds = Math.floor((useNow(500) - Date.parse(since)) / 1000);
  return seconds < 1 ? '0 s' : formatDuration(seconds * 1000);
}
