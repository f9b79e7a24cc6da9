import { existsSync, statSync } from 'node:fs';
import type { CrawlerClient, MapCallOptions, MapStream } from '@mapmill/crawler';
import { UsageError } from '../failure.ts';

/** No URL starts with these prefixes. */
const PATH_START = /^(?:\.{1,2}[/\\]|\/(?!\/)|[a-z]:\\)/i;
const USE_CHECK_WARNING =
  'warning: mapmill map reads a file as the sitemap of one site, so it omits other hosts, duplicates and URL variants. For one row for each URL of the file, use mapmill check FILE.\n';
const SITEMAP_NAME = /\.(?:xml|gz|txt|rss|rdf|atom|csv)$/i;

/** Starts a map of `input`, which is a URL or the path of a sitemap file. */
export async function startMap(
  crawler: CrawlerClient,
  input: string,
  options: MapCallOptions,
): Promise<MapStream> {
  if (!isPath(input)) return crawler.links(input, options);
  const stats = statSync(input, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`There is no file ${input}.`);
  if (!stats.isFile()) throw new UsageError(`${input} is not a regular file.`);
  if (options.checkPages) process.stderr.write(USE_CHECK_WARNING);
  return crawler.linksInFile(input, options);
}

/** An existing file that is named like a host, such as a saved map, does not count as a path. */
function isPath(input: string): boolean {
  if (PATH_START.test(input)) return true;
  if (!SITEMAP_NAME.test(input) || /^https?:/i.test(input)) return false;
  // These extensions are not top-level domains, so a bare name is not a host.
  if (!input.includes('/') || existsSync(input)) return true;
  // A misspelt file name in an existing directory is reported as missing, not requested as a URL.
  const [directory = ''] = input.split('/', 1);
  return !directory.includes('.') && existsSync(directory);
}
