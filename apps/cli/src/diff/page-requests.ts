import { parseSeed, splitSeedCredentials, type ResolvedMapOptions } from '@mapmill/contracts';
import type { CrawlerClient } from '@mapmill/crawler';
import { getVerificationOptions, type RequestPages } from '@mapmill/results';
import { createCrawler } from '../map/crawler.ts';
import type { MapFlags } from '../map/flags.ts';

/** Creates the `RequestPages` of each site, for verification from this process. */
export class PageRequester {
  readonly #options: ResolvedMapOptions;
  readonly #hasDeadline: boolean;
  readonly #seedHostClient: CrawlerClient;
  readonly #otherHostClient: CrawlerClient;

  constructor(
    flags: MapFlags,
    options: ResolvedMapOptions,
    { client = createCrawler(flags), hasDeadline = true } = {},
  ) {
    this.#options = options;
    this.#hasDeadline = hasDeadline;
    this.#seedHostClient = client;
    // `allowSeedHost` would exempt every host of a check from the address guard, but the site chose these.
    this.#otherHostClient = createCrawler(flags, { allowSeedHost: false });
  }

  /** `seed` may contain credentials. */
  forSite(seed: string, signal?: AbortSignal): RequestPages {
    const { url: site, headers } = splitSeedCredentials(seed, this.#options.headers);
    const options = { ...getVerificationOptions({ ...this.#options, headers }, site), signal };
    if (!this.#hasDeadline) delete options.timeout;
    const { hostname } = parseSeed(site).url;
    return async (urls) => {
      const groups = Map.groupBy(urls, (url) =>
        URL.parse(url)?.hostname === hostname ? this.#seedHostClient : this.#otherHostClient,
      );
      const rows = await Promise.all(
        [...groups].map(async ([client, group]) =>
          (await client.check(group, options)).map((row, index) => [group[index], row] as const),
        ),
      );
      const rowsByUrl = new Map(rows.flat());
      return urls.map((url) => rowsByUrl.get(url) ?? { url });
    };
  }
}
