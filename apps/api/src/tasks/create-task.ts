import type { RunConfig, TaskRequest } from '@mapmill/contracts';
import type { RequestContext } from '../http/route.ts';
import { admitOne } from '../runs/admit.ts';
import { toSitemapMode } from '../runs/sitemap-mode.ts';
import type { Services } from '../services.ts';
import { sendTask } from './send-task.ts';

const TASK_TIMEOUT_MS = 50_000;

const CHROME =
  'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36';

const USER_AGENTS = {
  chrome: CHROME,
  edge: `${CHROME} Edg/156.0.0.0`,
  firefox: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:153.0) Gecko/20100101 Firefox/153.0',
  safari:
    'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Safari/605.1.15',
};

export async function createTask(
  services: Services,
  context: RequestContext,
  task: TaskRequest,
): Promise<void> {
  const stored = await admitOne(services, context, {
    url: task.attributes.url,
    config: toConfig(services, task),
    isTask: true,
    fieldName: (option) =>
      option === 'proxy.ttl' ? 'attributes.proxy_ttl' : option.replace('.', '_'),
  });
  await sendTask(services, context, stored.run.id, services.settings.syncWaitMs);
}

function toConfig({ defaultConfig, settings }: Services, task: TaskRequest): RunConfig {
  const { attributes } = task;
  const browser = attributes.user_agent_type && USER_AGENTS[attributes.user_agent_type];
  return {
    ...defaultConfig,
    search: attributes.search,
    searchMode: 'phrase',
    sitemap: attributes.sitemap,
    sitemapMode: toSitemapMode(attributes.ignore_sitemap, attributes.sitemap_only),
    limit: attributes.limit,
    timeout: Math.min(TASK_TIMEOUT_MS, settings.maxTimeoutMs),
    includeSubdomains: attributes.include_subdomains,
    ignoreQueryParameters: false,
    userAgent: attributes.user_agent ?? browser,
    proxy: {
      type: task.proxy_type,
      country: task.proxy_country,
      state: task.proxy_state,
      city: task.proxy_city,
      asn: task.proxy_asn,
      sessionId: attributes.proxy_session_id,
      ttl: attributes.proxy_ttl,
    },
  };
}
