import { type MapProgress } from '@mapmill/contracts';
import { formatCount, formatNumber } from '@mapmill/text';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

export interface StatusLine {
  /** Clears the line and stops updating it. */
  end(): void;
}

/** Redraws `describe()` on the last terminal line. Does nothing if stderr is not a TTY. */
export function showStatusLine(describe: () => string): StatusLine {
  const { stderr } = process;
  if (!stderr.isTTY || process.env['TERM'] === 'dumb') return { end() {} };

  let drawn = false;
  const timer = setInterval(() => {
    // A line that wrapped could not be cleared.
    stderr.write(CLEAR_LINE + describe().slice(0, (stderr.columns || 80) - 1));
    drawn = true;
  }, REDRAW_MS).unref();
  return {
    end() {
      clearInterval(timer);
      if (drawn) stderr.write(CLEAR_LINE);
      drawn = false;
    },
  };
}

export function describeProgress(progress: MapProgress | undefined): string {
  if (!progress) return `Looking for sitemaps, ${formatElapsedTime()}`;
  const { links, pages_read, sitemaps_read, sitemaps_found, bytes } = progress;
  const read =
    pages_read === undefined
      ? `${sitemaps_read} of ${formatCount(sitemaps_found, 'sitemap')}, ${(bytes / 1e6).toFixed(1)} MB`
      : describePages(progress);
  return `${formatCount(links, 'URL')}, ${read}, ${formatElapsedTime()}`;
}

function describePages(progress: MapProgress): string {
  const {
    pages_read = 0,
    pages_queued = 0,
    pages_rendered,
    pages_per_second,
    remaining_ms,
  } = progress;
  const rendered = pages_rendered ? ` (${formatNumber(pages_rendered)} rendered)` : '';
  const parts = [
    `${formatNumber(pages_read)} fetched${rendered}`,
    `${formatNumber(pages_queued)} queued`,
  ];
  if (pages_per_second !== undefined) parts.push(`${pages_per_second}/s`);
  if (remaining_ms) parts.push(`${formatRemainingTime(remaining_ms)} left`);
  return parts.join(', ');
}

/** Rounds up to the unit, because an estimate has no more precision. */
function formatRemainingTime(remainingMs: number): string {
  const seconds = Math.ceil(remainingMs / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.ceil(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function formatElapsedTime(): string {
  return `${process.uptime().toFixed(1)} s`;
}
