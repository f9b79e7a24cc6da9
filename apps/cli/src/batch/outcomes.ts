import { getOutcome, type Coverage, type MapSummary, type RunOutcome } from '@mapmill/contracts';
import { getAdvice, getNotes } from '@mapmill/results/advice';
import { formatRemedy } from '../map/advice-text.ts';
import type { BatchFlags } from './flags.ts';
import type { Outcome } from './journal.ts';

const MAX_WARNINGS_SHOWN = 3;

export const PARTIAL_REASONS: Record<Coverage, string> = {
  links: 'pages_missing',
  sitemap: 'sitemap_missing',
  inventory: 'inventory_incomplete',
  feed: 'feed_only',
  page: 'page_only',
};

/** An `Outcome` without its site and timestamp. */
export type OutcomeDetails = Omit<Outcome, 'type' | 'site' | 'mapped_at'>;

export function describeResult(summary: MapSummary): OutcomeDetails {
  const { total, reason, truncated_by, coverage, warnings } = summary;
  const status = getOutcome(summary);
  const advice = getAdvice(summary);
  const notes = getNotes(summary);
  let partialReason = status === 'partial' && coverage ? PARTIAL_REASONS[coverage] : undefined;
  if (advice?.code === 'sitemap_incomplete') partialReason = advice.code;
  const sentences = [
    advice && `${advice.title}. ${formatRemedy(advice)}`,
    ...warnings.slice(0, MAX_WARNINGS_SHOWN),
    ...notes.map((note) => `${note.title}.${note.step ? ` ${formatRemedy(note)}` : ''}`),
  ];
  return {
    status,
    reason: reason ?? truncated_by ?? partialReason,
    truncated_by: truncated_by ?? undefined,
    coverage,
    message: sentences.filter(Boolean).join(' '),
    urls: total,
    warnings: warnings.length,
  };
}

/** Whether an error or a timeout truncated `map`, so that a retry may find more URLs. */
export function isTruncatedByFailure(map: { truncated_by?: string | null | undefined }): boolean {
  return map.truncated_by === 'error' || map.truncated_by === 'timeout';
}

/** Returns the predicate for `--retry-failed` and `--retry`, or undefined if neither is set. */
export function createRetryFilter({
  retryFailed,
  retry,
}: BatchFlags): ((outcome: Outcome) => boolean) | undefined {
  if (!retryFailed && !retry) return undefined;
  const statuses = new Set<RunOutcome>(retry);
  return (outcome) =>
    statuses.has(outcome.status) ||
    (statuses.has('cancelled') && outcome.reason === 'CANCELLED') ||
    (retryFailed === true && (outcome.status === 'failed' || isTruncatedByFailure(outcome)));
}
