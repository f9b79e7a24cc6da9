import type { RunOutcome } from '@mapmill/contracts';
import type { MapFlags } from '../map/flags.ts';

export interface BatchFlags extends MapFlags {
  out: string;
  column?: string;
  refresh?: boolean;
  retryFailed?: boolean;
  retry?: RunOutcome[];
  dryRun?: boolean;
  concurrency?: number;
  /** True if `--server` was passed without a URL. */
  server?: string | true;
  apiKey?: string;
  name?: string;
}
