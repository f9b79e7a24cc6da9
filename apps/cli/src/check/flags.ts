import { CHECK_OUTCOMES, type CheckOutcome } from '@mapmill/contracts';
import { InvalidArgumentError } from 'commander';
import type { MapFlags, RequestFlags } from '../map/flags.ts';
import type { StateFlag } from '../map/state-flag.ts';

export const CHECK_FORMATS = ['text', 'json', 'ndjson', 'csv'] as const;

export type CheckFormat = (typeof CHECK_FORMATS)[number];

/** The outcomes that `--fail-on error` stands for. */
const ERROR_OUTCOMES = CHECK_OUTCOMES.filter((name) => name !== 'ok' && name !== 'redirect');

export interface CheckFlags
  extends StateFlag, RequestFlags, Pick<MapFlags, 'timeout' | 'deadline' | 'proxy'> {
  format?: CheckFormat;
  column?: string;
  rewriteOrigin?: string[];
  headerOrigin?: string[];
  userAgent?: string;
  failOn?: CheckOutcome[];
}

export function parseFailOn(list: string, previous: CheckOutcome[] = []): CheckOutcome[] {
  const outcomes = list.split(',').flatMap((item) => {
    const name = item.trim().toLowerCase();
    const outcome =
      name === 'error' ? ERROR_OUTCOMES : CHECK_OUTCOMES.find((known) => known === name);
    if (!outcome)
      throw new InvalidArgumentError(`Choose from error, ${CHECK_OUTCOMES.join(', ')}.`);
    return outcome;
  });
  return [...previous, ...outcomes];
}
