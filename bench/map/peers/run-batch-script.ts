// A script equivalent to `mapmill batch`: reads robots.txt, runs sitemapper, writes one file per site.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import Sitemapper from 'sitemapper';

const CONCURRENCY = 256;

const [listPath = '', directory = ''] = process.argv.slice(2);
const sites = readFileSync(listPath, 'utf8').trim().split('\n').entries();
mkdirSync(`${directory}/sites`, { recursive: true });

async function processSites(): Promise<void> {
  for (const [index, site] of sites) {
    const robots = await (await fetch(new URL('/robots.txt', site))).text();
    const urls: { url: string }[] = [];
    for (const [, sitemap = ''] of robots.matchAll(/^sitemap:\s*(\S+)/gim)) {
      for (const url of (await new Sitemapper().fetch(sitemap)).sites) urls.push({ url });
    }
    writeFileSync(`${directory}/sites/${index}.json`, JSON.stringify({ urls }));
  }
}

await Promise.all(Array.from({ length: CONCURRENCY }, processSites));
process.exit();
