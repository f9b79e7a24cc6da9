import { MAX_DIFF_LINKS, type RunConfig } from '@mapmill/contracts';
import { useServerLimits, type CrawlChoice } from '../options/use-server-limits.ts';

/** The default options of a monitor: those of a run, with the maximum `limit`. */
export function useMonitorDefaults(options?: CrawlChoice): RunConfig {
  const { serverLimits, defaults } = useServerLimits(options);
  return { ...defaults, limit: Math.min(serverLimits.maxLimit, MAX_DIFF_LINKS) };
}
