import { appendFile, mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { MapStream } from '@mapmill/crawler';
import { SITEMAP_INDEX_NAME, generateSitemapFiles } from '@mapmill/results';

/**
 * Writes sitemap.xml to `directory`: a single sitemap, or an index of files to be served from the
 * site's root. If the map fails, existing files are unchanged.
 */
export async function writeSitemapDirectory(stream: MapStream, directory: string): Promise<void> {
  await mkdir(directory, { recursive: true });
  const temporaryPath = await mkdtemp(join(directory, '.mapmill-'));
  try {
    const names = new Set<string>();
    const getSiteRoot = () => new URL('/', stream.summary.url).href;
    for await (const { name, text } of generateSitemapFiles(stream.batches(), getSiteRoot)) {
      names.add(name);
      await appendFile(join(temporaryPath, name), text);
    }
    for (const name of names) {
      await rename(
        join(temporaryPath, name),
        join(directory, names.size === 1 ? SITEMAP_INDEX_NAME : name),
      );
    }
  } finally {
    await rm(temporaryPath, { recursive: true, force: true });
  }
}
