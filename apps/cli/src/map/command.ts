import { Option, type Command } from 'commander';
import { scheduleForcedExit } from './exit.ts';
import { addMapFlags, OUTPUT_FORMATS, type MapCommandFlags } from './flags.ts';
import { addStateFlag, type StateFlag } from './state-flag.ts';

const MORE_HELP = `
Options for --config:
  search, searchMode, includeSubdomains, ignoreQueryParameters, hostAliases,
  language, limit, timeout, requestTimeout, maxRequestsPerSecond, sitemapMode,
  sitemap, filterByPath, includePaths, excludePaths, modifiedSince,
  respectRobotsTxt, browserMode, userAgent, headers, maxSitemaps,
  maxSitemapBytes, followLinks, maxDepth, maxPages, checkPages

Environment:
  HTTPS_PROXY, HTTP_PROXY, NO_PROXY  the proxy, except for loopback addresses
  ALL_PROXY                          the default for HTTPS_PROXY and HTTP_PROXY
  MAPMILL_ALLOW_NETWORKS   private networks that a site may lead to (CIDRs)
  MAPMILL_BROWSER_PATH     the Chromium to render with (default: found on PATH)
  MAPMILL_BROWSER_SANDBOX  required (the default), preferred or off

Examples:
  mapmill map example.com --format markdown
  mapmill map example.com | jq -r '.urls[].url'
  mapmill map example.com --limit 500 --include '^/docs/' --format csv > docs.csv
  mapmill map example.com --follow-links always --format sitemap > sitemap.xml
  mapmill map ./sitemap.xml.gz

URLs go to standard output, warnings and progress to standard error. The exit
code is 0 for a map (even an empty one), 1 for a failure, 2 for a usage error and
130 after Ctrl-C, which ends the output properly with what was found so far.`;

export function addMapCommand(program: Command): void {
  const format = new Option('--format <format>', 'markdown is one URL per line');
  const command = program
    .command('map')
    .summary("list a site's URLs, with no server")
    .description(
      "List a site's URLs from its sitemaps, feeds and page inventories, and the links on one page.",
    )
    .argument('<url>', 'a site, page, sitemap or feed (https:// is optional), or a sitemap file')
    .addOption(format.choices(OUTPUT_FORMATS).default('json'))
    .option(
      '--out <directory>',
      'with --format sitemap: write files here, with an index if needed',
    );

  addStateFlag(addMapFlags(command))
    .addHelpText('after', MORE_HELP)
    .action(async (url: string, flags: MapCommandFlags & StateFlag) => {
      const { mapSite } = await import('./map-site.ts');
      await mapSite(url, flags).finally(scheduleForcedExit);
    });
}
