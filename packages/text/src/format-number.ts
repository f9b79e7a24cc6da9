export function formatNumber(value: number): string {
  return value.toLocaleString('en-US');
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatRounded(bytes / 1024 ** power)} ${units[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${formatRounded(ms / 1000)} s`;
  if (seconds >= 3600) {
    const minuteCount = Math.round(seconds / 60);
    const hours = `${Math.floor(minuteCount / 60)} h`;
    return minuteCount % 60 === 0 ? hours : `${hours} ${minuteCount % 60} min`;
  }
  const minutes = `${Math.floor(seconds / 60)} min`;
  return seconds % 60 === 0 ? minutes : `${minutes} ${seconds % 60} s`;
}

/** Formats a crawl's rate and remaining time, or returns an empty string if they are unknown. */
export function formatCrawlRate({
  pages_per_second: rate,
  remaining_ms: remainingMs,
}: {
  pages_per_second?: number | undefined;
  remaining_ms?: number | null | undefined;
}): string {
  if (!rate) return '';
  const speed =
    rate < 1 ? `${formatRounded(rate * 60)} pages/min` : `${formatRounded(rate)} pages/s`;
  if (!remainingMs) return speed;
  const precisionMs = remainingMs < 60_000 ? 1000 : 60_000;
  return `${speed}, about ${formatDuration(Math.ceil(remainingMs / precisionMs) * precisionMs)} left`;
}

function formatRounded(value: number): string {
  return formatNumber(Math.round(value * 10) / 10);
}
