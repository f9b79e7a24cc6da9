import { InvalidArgumentError, Option, type Command } from 'commander';

export const OUTPUT_FORMATS = ['json', 'markdown', 'ndjson', 'csv', 'sitemap'] as const;

export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

/** The flags that control how a site is requested. */
export interface RequestFlags {
  header?: string[];
  basicAuth?: string;
  respectRobotsTxt?: boolean;
  maxRequestsPerSecond?: number;
}

/** The map option flags, as parsed by Commander. */
export interface MapFlags extends RequestFlags {
  limit?: number;
  search?: string;
  searchWords?: string;
  include?: string[];
  exclude?: string[];
  language?: string;
  hostAlias?: string[];
  followLinks?: string;
  depth?: number;
  maxPages?: number;
  checkPages?: boolean;
  timeout?: number;
  deadline?: number;
  browserMode?: string;
  browserEndpoint?: string;
  proxy?: string;
  config?: string;
}

export interface MapCommandFlags extends MapFlags {
  format: OutputFormat;
  out?: string;
}

/** Declares `MapFlags` without defaults, so that `--config` can supply omitted values. */
export function addMapFlags(command: Command): Command {
  const searchWords = new Option(
    '--search-words <text>',
    'keep URLs that contain any of these words, best matches first',
  );
  const browserMode = new Option(
    '--browser-mode <mode>',
    'when to render pages in Chromium; auto, the default, renders those that need JavaScript',
  );
  const followLinks = new Option(
    '--follow-links <when>',
    'follow links from page to page; auto does so only when no sitemap or inventory lists the whole site',
  );
  command
    .option('--limit <n>', 'maximum number of URLs to list (default: all)', parsePositiveInteger)
    .option('--search <text>', 'keep URLs whose URL or title contains this phrase')
    .addOption(searchWords.conflicts('search'))
    .option('--include <regex>', 'keep only paths that match; may be repeated', collect)
    .option('--exclude <regex>', 'drop paths that match; may be repeated', collect)
    .option('--language <tag>', 'drop pages that the site declares to be in another language')
    .option('--host-alias <host>', "another name of the site's host; may be repeated", collect)
    .addOption(followLinks.choices(['auto', 'always', 'never']))
    .option('--depth <n>', 'maximum link depth (default: any)', parsePositiveInteger)
    .option(
      '--max-pages <n>',
      'maximum number of pages to fetch (default: 20000)',
      parsePositiveInteger,
    )
    .option('--check-pages', 'fetch each listed page for its status, title and fingerprint');
  return addRequestFlags(command)
    .option('--timeout <ms>', 'timeout for each request (default: 30000)', parsePositiveInteger)
    .option('--deadline <ms>', 'timeout for the entire map (default: none)', parsePositiveInteger)
    .addOption(browserMode.choices(['auto', 'always', 'never']))
    .option('--browser-endpoint <url>', 'render in this running Chromium (a CDP ws:// URL)')
    .option('--proxy <url>', 'an HTTP proxy for every request (default: HTTPS_PROXY, HTTP_PROXY)')
    .option(
      '--config <json|@file>',
      'any map option, as JSON or a JSON file; flags take precedence',
    );
}

/** Declares `RequestFlags`. */
export function addRequestFlags(command: Command): Command {
  return command
    .option('--respect-robots-txt', 'fetch and list nothing that robots.txt disallows')
    .option('--no-respect-robots-txt', 'ignore the rules of robots.txt, also in a crawl')
    .option(
      '--max-requests-per-second <n>',
      'maximum request rate for each host, such as 5 or 0.5 (default: adaptive)',
      parsePositiveNumber,
    )
    .option(
      '--header <header>',
      "a header for the site, as 'Name: value'; may be repeated",
      collect,
    )
    .option('--basic-auth <user:password>', 'credentials for HTTP Basic authentication');
}

export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function parsePositiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a positive number, such as 5 or 0.5.');
}

export function parsePositiveInteger(text: string): number {
  const value = Number(text);
  if (!/^\d+$/.test(text) || value < 1 || !Number.isSafeInteger(value)) {
    throw new InvalidArgumentError('It must be a positive integer.');
  }
  return value;
}
