import { MAP_SETTINGS, readSettings } from '@mapmill/contracts/settings';
import { CrawlerClient, type CrawlerClientOptions } from '@mapmill/crawler';
import { UsageError } from '../failure.ts';
import type { MapFlags } from './flags.ts';

/** Creates a client from `flags` and the environment. By default the seed's host is trusted. */
export function createCrawler(flags: MapFlags, more: CrawlerClientOptions = {}): CrawlerClient {
  const { allowNetworks, browserPath, browserSandbox } = readSettings(MAP_SETTINGS, process.env);
  const endpoint = flags.browserEndpoint;
  if (endpoint !== undefined && !/^(?:ws|http)s?:$/.test(URL.parse(endpoint)?.protocol ?? '')) {
    throw new UsageError('--browser-endpoint must be a ws://, wss://, http:// or https:// URL.');
  }
  return new CrawlerClient({
    allowNetworks,
    allowSeedHost: true,
    proxy: flags.proxy,
    proxyEnv: process.env,
    proxyResolvesNames: true,
    browser: { executablePath: browserPath, endpoint, sandbox: browserSandbox },
    ...more,
  });
}
