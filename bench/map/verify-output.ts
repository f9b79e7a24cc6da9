import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { crc32 } from 'node:zlib';
import type { Audit, Link } from '@mapmill/contracts';
import {
  getArticlePath,
  getRoutePath,
  listManualDocuments,
  pageCount,
  pagePath,
  getSitemapErrors,
} from '../site/site-shape.ts';
import type { Scenario } from './scenarios.ts';
import type { Job } from './tools.ts';

/** An audit reports a sitemap that exceeds this limit of the protocol. */
const MAX_SITEMAP_URLS = 50_000;
const NORMALISED = /^https?:\/\/[^/]+\/[\w/-]*$/;

/** An order-independent digest of a URL list, in constant memory. */
export class UrlDigest {
  count = 0;
  checksum = 0;

  add(url: string): void {
    this.count += 1;
    this.checksum = (this.checksum + crc32(NORMALISED.test(url) ? url : new URL(url).href)) >>> 0;
  }
}

export function buildExpectedDigest(scenario: Scenario, origins: string[]): UrlDigest {
  const digest = new UrlDigest();
  for (const origin of origins) {
    for (const path of generateExpectedPaths(scenario)) {
      if (digest.count === scenario.limit) break;
      digest.add(origin + path);
    }
  }
  return digest;
}

function* generateExpectedPaths({ site, command, isExpected }: Scenario): Generator<string> {
  if ('routes' in site) {
    for (let route = 0; route < site.routes; route += 1) yield getRoutePath(route);
  } else if ('chapters' in site) {
    yield* listManualDocuments(site).map((name) => (name === 'index' ? '/' : `/${name}.html`));
  } else if (!('articles' in site)) {
    for (let page = 0; page < pageCount(site); page += 1) {
      const path = pagePath(site, page);
      if (isExpected?.(path, page) ?? true) yield path;
    }
  } else if (command === 'audit') {
    yield* Object.values(getSitemapErrors(site)).flat();
    if (site.articles >= MAX_SITEMAP_URLS) yield '/sitemap.xml';
  } else {
    yield '/';
    for (let page = 0; page < site.articles; page += 1) yield getArticlePath(page);
  }
}

/** Describes how a job's output differs from `expected`. Returns undefined if they match. */
export async function findMismatch(job: Job, expected: UrlDigest): Promise<string | undefined> {
  const actual = new UrlDigest();
  const { rootAlias } = job.scenario;
  const rootUrl = `${job.target}/`;
  const aliasUrl = rootAlias && job.target + rootAlias;
  const seen = { root: false, alias: false };
  await readUrls(job, (url) => {
    seen.root ||= url === rootUrl;
    if (url === aliasUrl) seen.alias = true;
    else actual.add(url);
  });
  if (seen.alias && !seen.root) actual.add(rootUrl);
  if (actual.count !== expected.count) return `${actual.count.toLocaleString('en')} URLs`;
  return actual.checksum === expected.checksum ? undefined : 'different URLs';
}

async function readUrls(job: Job, onUrl: (url: string) => void): Promise<void> {
  const { command, format, fingerprints } = job.scenario;
  const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));
  const readLinks = (path: string) => (readJson(path) as { urls: Link[] }).urls;

  let links: { url: string }[] = [];
  if (command === 'batch') {
    const directory = join(job.outputDirectory, 'sites');
    links = readdirSync(directory).flatMap((name) => readLinks(join(directory, name)));
  } else if (command === 'audit') {
    links = (readJson(job.stdoutPath) as Audit).findings.flatMap((finding) => finding.urls);
  } else if (fingerprints) {
    // Every page has its own text, so a link counts only if it has a unique fingerprint.
    const checked = readLinks(job.stdoutPath).filter((link) => link.fingerprint);
    links = [...new Map(checked.map((link) => [link.fingerprint, link])).values()];
  } else if (format === 'json') {
    links = readLinks(job.stdoutPath);
  } else {
    for await (const line of createInterface({ input: createReadStream(job.stdoutPath) })) {
      const url = format === 'ndjson' ? (JSON.parse(line) as Link).url : line.split(',', 1)[0];
      if (url && !(format === 'csv' && url === 'url')) onUrl(url);
    }
  }
  for (const link of links) onUrl(link.url);
}
