import type { MapSummary } from './map-result.ts';

export const RUN_OUTCOMES = ['ok', 'partial', 'truncated', 'empty', 'failed', 'cancelled'] as const;

/** The outcome of an ended run. `partial` means incomplete but not truncated. */
export type RunOutcome = (typeof RUN_OUTCOMES)[number];

/** The outcome of a map that has a result. */
export function getOutcome({
  total,
  truncated,
  complete,
}: Pick<MapSummary, 'total' | 'truncated' | 'complete'>): Exclude<
  RunOutcome,
  'failed' | 'cancelled'
> {
  if (total === 0) return 'empty';
  if (truncated) return 'truncated';
  return complete ? 'ok' : 'partial';
}
