/** Returns the linearly interpolated quantile at `fraction`, or NaN if `values` is empty. */
export function getQuantile(values: readonly number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position % 1);
}

export function getMedian(values: readonly number[]): number {
  return getQuantile(values, 0.5);
}
