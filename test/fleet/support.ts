// What the fleet's tests share, on the embedded database and on real services alike.
import { expect } from 'vitest';
import { getUrls } from '../api/support.ts';
import { waitUntil } from '../support/server.ts';
import {
  createGate,
  buildPageUrls,
  buildSiteWithSitemap,
  buildSitemapIndex,
  startSite,
  buildUrlset,
} from '../support/site.ts';

/** Short for fast tests, but long enough that a lease does not expire on a busy machine. */
export const SHORT_TIMERS = {
  MAPMILL_LEASE_MS: '3000',
  MAPMILL_SWEEP_MS: '200',
  MAPMILL_SHUTDOWN_GRACE_MS: '0',
  MAPMILL_LISTEN_PING_MS: '200',
};

export const MAXIMUM_LIMITS = { limit: 100_000, timeout: 150_000, requestTimeout: 150_000 };

/** A site whose first sitemap fills two chunks, and whose second responds only after `open()`. */
export async function startPartlyBlockedSite() {
  let blocked;
  const site = await startSite((origin) => {
    blocked = createGate(buildUrlset(buildPageUrls(origin, 500, 4500)));
    return {
      ...buildSiteWithSitemap(
        origin,
        buildSitemapIndex([`${origin}/first.xml`, `${origin}/second.xml`]),
      ),
      '/first.xml': buildUrlset(buildPageUrls(origin, 4500)),
      '/second.xml': blocked.route,
    };
  });
  const countRequests = () => site.requests.filter(({ url }) => url.endsWith('/second.xml')).length;
  return {
    ...site,
    urls: buildPageUrls(site.origin, 5000),
    open: blocked.open,
    /** Waits until `count` attempts have requested the blocked sitemap. */
    reached: (count = 1) => waitUntil(() => countRequests() >= count),
  };
}

export async function createRun(api, site, fields = {}) {
  const created = await api.post('/runs', { url: site.origin, config: MAXIMUM_LIMITS, ...fields });
  expect(created.body).toMatchObject({ status: 'pending' });
  return created.body.id;
}

export const readRun = async (api, id) => (await api.get(`/runs/${id}?links=false`)).body;

export async function expectCompleteResult(api, id, urls) {
  const run = await api.waitForRun(id);
  expect(run).toMatchObject({ status: 'completed', result_data: { truncated: false } });
  expect(getUrls(run.result_data.links)).toEqual(urls);
}

/** The JSON lines that a process has logged with this message. */
export function findLogRecords({ output }, message) {
  const completeLines = output.stderr.split('\n').slice(0, -1);
  return completeLines
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.msg === message);
}

export async function readMetrics(process) {
  const [{ port }] = await waitUntil(() => {
    const lines = findLogRecords(process, 'metrics served');
    return lines.length > 0 && lines;
  });
  return (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
}
