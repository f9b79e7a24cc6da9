import { formatNumber } from '@mapmill/text';

export { formatBytes, formatDuration, formatNumber } from '@mapmill/text';

const compact = new Intl.NumberFormat('en-US', { notation: 'compact' });

/** Formats a number in compact notation: "12K". */
export function formatCompact(count: number): string {
  return compact.format(count);
}

/** Formats the minimum and maximum of `values` as "5 to 100", or as one number if they are equal. */
export function formatRange(values: readonly number[]): string {
  if (values.length === 0) return '';
  const bounds = new Set([Math.min(...values), Math.max(...values)]);
  return [...bounds].map(formatNumber).join(' to ');
}
