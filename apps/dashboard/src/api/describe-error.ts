import { MapmillError, type ErrorCode } from '@mapmill/contracts';
import { replaceOptionNames } from '../options/labels.ts';
import { toSentence } from '../text/sentences.ts';

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is MapmillError {
  return error instanceof MapmillError && codes.includes(error.code);
}

/**
 * Whether the resource identified by the page URL does not exist. A malformed id counts as not
 * found.
 */
export function isNotFound(error: unknown): boolean {
  return (
    error instanceof MapmillError &&
    (error.code.endsWith('NOT_FOUND') || error.code === 'INVALID_ATTRIBUTES')
  );
}

/** Formats `error` as a sentence for display. */
export function describeError(error: Error): string {
  if (hasCode(error, 'CONNECTION_FAILED', 'UNEXPECTED_RESPONSE')) {
    return 'The mapmill server is not responding. Check your connection, and that it is running.';
  }
  if (hasCode(error, 'RUN_NOT_FOUND')) return 'The map has been deleted.';
  if (hasCode(error, 'BATCH_NOT_FOUND')) return 'The batch has been deleted.';
  return toSentence(replaceOptionNames(error.message));
}
