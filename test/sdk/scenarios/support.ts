import { expect, onTestFinished } from 'vitest';
import { buildPageUrls, buildSiteWithSitemap, startSite, buildUrlset } from '../../support/site.ts';

export const collect = (items) => Array.fromAsync(items);
export const getUrls = (links) => links.map((link) => link.url);
export const matchError = (code, more = {}) => ({ code, message: expect.any(String), ...more });

export async function startSitemapSite(buildSitemap) {
  const site = await startSite((origin) => buildSiteWithSitemap(origin, buildSitemap(origin)));
  onTestFinished(site.close);
  return site;
}

export const startSiteWithPages = (count) =>
  startSitemapSite((origin) => buildUrlset(buildPageUrls(origin, count)));

export async function createCompletedRun(client, site, config = {}) {
  const { id } = await client.map({ url: site.origin, config });
  return client.runs.wait(id, { links: false });
}
