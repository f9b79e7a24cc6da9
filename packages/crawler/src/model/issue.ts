import type { Diagnostic, TruncatedBy } from '@mapmill/contracts';

/** A diagnostic, with its effect on the result. */
export interface Issue extends Diagnostic {
  /** Set if it truncated the list. */
  truncates?: TruncatedBy | undefined;
  /** Pages may be missing because of it, although the list was not truncated. */
  makesIncomplete?: boolean;
  /** It appears in `diagnostics` only, and not in `warnings`. */
  isNote?: boolean;
}

export function isNotFoundStatus(status: number | null): boolean {
  return status === 404 || status === 410;
}
