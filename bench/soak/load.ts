import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { isFinal, type Link, type Run } from '@mapmill/contracts';
import { CrawlerClient } from '@mapmill/crawler';
import { createApiClient } from '../../test/support/server.ts';
import { pageCount, pagePath, type SiteShape, type WikiShape } from '../site/site-shape.ts';
import { startSite } from '../site/start-site.ts';

// The latencies let a kill interrupt active runs. The last shape's result spans several chunks.
const SHAPES: SiteShape[] = [
  { documents: 2, entriesEach: 50, latencyMs: 30 },
  { documents: 3, entriesEach: 200, latencyMs: 100 },
  { documents: 2, entriesEach: 500, latencyMs: 150 },
  { documents: 4, entriesEach: 1500, latencyMs: 100, gzip: true },
];
// A crawl of this site takes several seconds, so it writes checkpoints before it is interrupted.
const CRAWLED_SHAPE: WikiShape = { articles: 60, latencyMs: 700 };
const CRAWL = { followLinks: 'always', checkPages: true } as const;
/** One run in this many is a crawl. */
const CRAWL_INTERVAL = 41;
const RUN_TIMEOUT_MS = 180_000;
const RETRY_DELAY_MS = 250;

type Api = ReturnType<typeof createApiClient>;

export type Verdict = 'correct' | 'lost' | 'stuck' | 'incorrect';

/** Starts the sites. Requests go round-robin to the APIs that `getOrigins` returns. */
export async function startLoad(getOrigins: () => string[]) {
  const sites = await Promise.all(
    SHAPES.map(async (shape) => ({ shape, ...(await startSite(shape)) })),
  );
  const wiki = await startSite(CRAWLED_SHAPE);
  const uninterrupted = await new CrawlerClient({ allowSeedHost: true }).map(wiki.origin, CRAWL);
  let requestCount = 0;

  /** Retries connection errors and 503 responses, and returns the first other response. */
  async function requestWithRetry(request: (api: Api) => ReturnType<Api['get']>) {
    for (;;) {
      const origins = getOrigins();
      const api = createApiClient(origins[requestCount++ % origins.length] ?? '');
      const response = await request(api).catch(() => undefined);
      if (response && response.status !== 503) return response;
      await sleep(RETRY_DELAY_MS);
    }
  }

  /** Returns the request of a run, and a check of its links. */
  function planRun(index: number): { body: object; isCorrect: (links: Link[]) => boolean } {
    if (index % CRAWL_INTERVAL === 0) {
      const expected = JSON.stringify(uninterrupted.links);
      return {
        body: { url: wiki.origin, config: CRAWL },
        isCorrect: (links) => JSON.stringify(links) === expected,
      };
    }
    const site = sites[index % sites.length];
    if (!site) throw new Error('SHAPES is empty.');
    // Limits differ, so that one run's links cannot match another run's expected links.
    const limit = 1 + ((index * 37) % pageCount(site.shape));
    const urls = Array.from(
      { length: limit },
      (_, page) => site.origin + pagePath(site.shape, page),
    );
    return {
      body: { url: site.origin, config: { limit } },
      isCorrect: (links) =>
        isDeepStrictEqual(
          links.map((link) => link.url),
          urls,
        ),
    };
  }

  async function submitAndCheck(index: number): Promise<Verdict> {
    const { body, isCorrect } = planRun(index);
    const deadline = Date.now() + RUN_TIMEOUT_MS;

    let response = await requestWithRetry((api) =>
      api.post('/runs', body, { 'idempotency-key': `${index}` }),
    );
    const { id } = response.body as Run;
    while (response.status === 200) {
      if (Date.now() > deadline) return 'stuck';
      response = await requestWithRetry((api) => api.get(`/runs/${id}?wait=30`));
      if (isFinal((response.body as Run).status)) break;
    }

    const run = response.body as Run;
    if (response.status !== 200 || run.status !== 'completed') {
      console.error(`Run ${index}: ${response.status} ${response.text}`);
      return 'lost';
    }
    return isCorrect(run.result_data?.links ?? []) ? 'correct' : 'incorrect';
  }

  return { submitAndCheck, stop: () => [...sites, wiki].forEach((site) => site.stop()) };
}
