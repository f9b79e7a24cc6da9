import { finished } from 'node:stream/promises';
import { serveMcpOverStdio } from '@mapmill/mcp';
import { reportFailure } from '../failure.ts';
import { createCrawler } from '../map/crawler.ts';
import { LocalMaps } from './local-maps.ts';

/** Resolves when the client has closed standard input. */
export async function serveMcp(): Promise<void> {
  // URLs from a model are untrusted, so the seed host is not exempt from the address guard.
  const crawler = createCrawler({}, { allowSeedHost: false, proxyResolvesNames: false });
  serveMcpOverStdio({ backend: new LocalMaps(crawler), onFault: reportFailure });
  await finished(process.stdin).finally(() => crawler.close());
}
