import {
  getRunDefaults,
  getTimeoutLimitName,
  runConfigSchema,
  type RunConfig,
  type ServerLimits,
} from '@mapmill/contracts';
import { useMemo } from 'react';
import { useSession } from '../session/session.ts';

/** The options of a form or a config that make a run a crawl. */
export interface CrawlChoice {
  followLinks?: unknown;
  checkPages?: unknown;
}

interface RunLimits {
  serverLimits: ServerLimits;
  defaults: RunConfig;
  maxTimeoutMs: number;
}

/** Returns the server's maximums and defaults for run options. A crawl has higher ones. */
export function useServerLimits({
  followLinks = 'never',
  checkPages,
}: CrawlChoice = {}): RunLimits {
  const { limits, workspace } = useSession().account;
  const isCrawl = followLinks !== 'never' || checkPages === true;
  return useMemo(() => {
    const serverLimits = {
      maxLimit: limits.max_limit,
      maxTimeoutMs: limits.max_timeout,
      maxCrawlTimeoutMs: limits.max_crawl_timeout,
      maxSitemaps: limits.max_sitemaps,
      maxSitemapBytes: limits.max_sitemap_bytes,
      maxPages: limits.max_pages,
    };
    const options = { followLinks: 'never', checkPages: isCrawl } as const;
    const proxy = { type: workspace.default_proxy_plan };
    return {
      serverLimits,
      defaults: {
        ...runConfigSchema(serverLimits).parse({ proxy }),
        ...getRunDefaults(options, serverLimits),
      },
      maxTimeoutMs: serverLimits[getTimeoutLimitName(options)],
    };
  }, [limits, workspace, isCrawl]);
}
