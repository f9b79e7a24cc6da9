import { hash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { systemClock } from '@mapmill/concurrency';
import {
  auditBaselineSchema,
  checkOptionsSchema,
  mapOptionsSchema,
  parseSeed,
  splitSeedCredentials,
  validate,
  type Audit,
  type CheckedUrl,
  type Link,
  type MapResult,
  type Seed,
} from '@mapmill/contracts';
import {
  AddressGuard,
  parseProxyUrl,
  createEnvProxySelector,
  memoizeResolver,
  type Route,
} from '@mapmill/http';
import { createCheckJob, createOriginJob, parseRow } from './check/check-job.ts';
import type { CheckStream } from './check/check-stream.ts';
import { UrlChecker } from './check/url-checker.ts';
import type { Network } from './download/downloader.ts';
import type {
  AuditCallOptions,
  CheckCallOptions,
  CrawlerClientOptions,
  MapCallOptions,
} from './client-options.ts';
import { Budget } from './state/budget.ts';
import { addDownloadLog, splitLogOptions } from './logged-task.ts';
import { MapRun, type RunControl } from './map-run.ts';
import { createMapTask } from './map-task.ts';
import type { MapStream } from './map-stream.ts';
import { findFileSite } from './discovery/file-site.ts';

/**
 * Maps sites from this process. Maps on one client share the rate limits of each host, and nothing else:
 * no cookies, connections or results.
 */
export class CrawlerClient {
  readonly #options: CrawlerClientOptions;
  readonly #proxy: URL | undefined;
  readonly #budget: Budget;
  readonly #running = new Set<Pick<RunControl, 'abort'>>();

  /** Throws `INVALID_ATTRIBUTES` for a network or proxy that is invalid. */
  constructor(options: CrawlerClientOptions = {}) {
    this.#options = options;
    // Each map gets its own guard. This one only validates `allowNetworks`.
    new AddressGuard(options);
    this.#proxy = options.proxy === undefined ? undefined : parseProxyUrl(options.proxy);
    this.#budget = new Budget(options.budget, options.clock);
  }

  /** Whether the running maps use all of the budget's sockets or memory, so that no more should start. */
  get budgetSpent(): boolean {
    return this.#budget.isExhausted;
  }

  /** Maps a site and returns the complete result. Rejects with a `MapmillError`, or with `signal`'s reason. */
  async map(url: string | URL, options: MapCallOptions = {}): Promise<MapResult> {
    const stream = this.links(url, options);
    const links: Link[] = [];
    for await (const batch of stream.batches()) {
      for (const link of batch) links.push(link);
    }
    const { success, url: finalUrl, ...rest } = stream.summary;
    return { success, url: finalUrl, links, ...rest };
  }

  /** Maps a site as its links are iterated. Throws `INVALID_ATTRIBUTES` immediately for a bad URL or option. */
  links(url: string | URL, options: MapCallOptions = {}): MapStream {
    const { url: seed, headers } = splitSeedCredentials(String(url ?? ''), options.headers);
    return this.#start(parseSeed(seed), undefined, { ...options, headers });
  }

  /** Fetches every page of a site, and returns the findings about its sitemaps and links. */
  async audit(url: string | URL, { baseline, ...options }: AuditCallOptions = {}): Promise<Audit> {
    const known = baseline === undefined ? undefined : validate(auditBaselineSchema, baseline);
    const { AUDIT_OPTIONS, auditMap, omitKnownFindings } = await import('@mapmill/results/audit');
    const { links, ...summary } = await this.map(url, { ...options, ...AUDIT_OPTIONS });
    const audit = await auditMap({ ...summary, batches: [links] });
    return known ? omitKnownFindings(audit, known) : audit;
  }

  /** Like `links`, for a sitemap in a local file. Its site is that of its first entry. */
  async linksInFile(path: string, options: MapCallOptions = {}): Promise<MapStream> {
    const file = pathToFileURL(path);
    return this.#start({ url: await findFileSite(file), schemeGuessed: false }, file, options);
  }

  /**
   * Requests each of `urls`, on any hosts, and returns one row for each, in order. After `timeout`,
   * the rows without a result are `unchecked`. Rejects with a `MapmillError`, or with `signal`'s reason.
   */
  async check(urls: Iterable<string | URL>, options: CheckCallOptions = {}): Promise<CheckedUrl[]> {
    return (await Array.fromAsync(this.checkStream(urls, options).batches())).flat();
  }

  /** Like `check`, as the rows are iterated. Throws `INVALID_ATTRIBUTES` immediately for a bad option. */
  checkStream(urls: Iterable<string | URL>, callOptions: CheckCallOptions = {}): CheckStream {
    const [logOptions, { signal, onProgress, proxyUrl, group = '', ...options }] =
      splitLogOptions(callOptions);
    const job = createCheckJob(urls, validate(checkOptionsSchema, options), group);
    const givenHosts = job.rows.values().flatMap((row) => {
      const parsed = parseRow(row);
      return 'url' in parsed ? [parsed.url.hostname] : [];
    });
    const network = this.#createNetwork(givenHosts, proxyUrl);
    const caller = { signal, onProgress, running: this.#running };
    const target = `a list of ${job.rows.length} URLs (digest ${hash('sha256', job.rows.join('\n')).slice(0, 12)})`;
    const originJob = createOriginJob(job, job.headerOrigins[0] ?? new URL('about:blank'));
    const run = { job: originJob, network, identity: { target, options: job.options } };
    return new MapRun(
      addDownloadLog(new UrlChecker(job, network), run, logOptions),
      network.clock,
      caller,
    );
  }

  /** Aborts the running maps. A client without any has no open resources, and needs no closing. */
  async close(): Promise<void> {
    for (const run of this.#running)
      run.abort(new DOMException('The client was closed.', 'AbortError'));
  }

  #start(seed: Seed, file: URL | undefined, callOptions: MapCallOptions): MapStream {
    const [logOptions, { signal, onProgress, proxyUrl, group = '', ...mapOptions }] =
      splitLogOptions(callOptions);
    const options = validate(mapOptionsSchema, mapOptions);
    const givenSitemap =
      options.sitemap === undefined ? undefined : parseSitemapUrl(options.sitemap, seed.url);

    // `allowSeedHost` does not cover the host that a file names.
    const givenHosts = [seed.url, givenSitemap].flatMap((url) => url?.hostname ?? []);
    const job = { seed, onlySitemap: file ?? givenSitemap, options, group };
    const network = this.#createNetwork(file ? [] : givenHosts, proxyUrl);
    const caller = { signal, onProgress, running: this.#running };
    const identity = { target: (file ?? seed.url).href, options };
    const task = addDownloadLog(
      createMapTask(job, network),
      { job, network, identity },
      logOptions,
    );
    return new MapRun(task, network.clock, caller);
  }

  /** `givenHosts` are the host names that `allowSeedHost` allows. */
  #createNetwork(givenHosts: Iterable<string>, proxyUrl: string | URL | undefined): Network {
    const {
      allowNetworks,
      allowSeedHost,
      resolver,
      proxyEnv,
      browser = {},
      clock = systemClock,
    } = this.#options;
    const route: Route = {
      guard: new AddressGuard({
        allowNetworks,
        allowHosts: allowSeedHost ? [...new Set(givenHosts)] : [],
        resolver: memoizeResolver(resolver),
      }),
      proxy: proxyUrl === undefined ? this.#proxy : parseProxyUrl(proxyUrl),
      selectProxy: proxyEnv && createEnvProxySelector(proxyEnv),
      proxyResolvesNames: this.#options.proxyResolvesNames ?? false,
    };
    return { route, browser, budget: this.#budget, clock };
  }
}

/** A sitemap URL without a scheme takes the seed's. */
function parseSitemapUrl(text: string, seed: URL): URL {
  const { url, schemeGuessed } = parseSeed(text, 'sitemap');
  if (schemeGuessed && url.hostname === seed.hostname) url.protocol = seed.protocol;
  return url;
}
