import {
  mapOptionsSchema,
  mergeHeaders,
  validate,
  type ResolvedMapOptions,
} from '@mapmill/contracts';
import { UsageError } from '../failure.ts';
import type { MapFlags } from './flags.ts';
import { parseHeaderFlags } from './header-flags.ts';

const MAX_CONFIG_BYTES = 1024 * 1024;

/** Returns the validated options of a local map. Flags take precedence over `--config`. */
export async function resolveMapOptions(flags: MapFlags): Promise<ResolvedMapOptions> {
  const options = await readMapOptions(flags);
  if ('proxy' in options) {
    throw new UsageError("--config: proxy names a server's plan. Here, use --proxy URL.");
  }
  return validate(mapOptionsSchema, options);
}

/**
 * Returns `--config` merged with the flags, without validation. The header flags add to the headers
 * of `--config`, or else to `currentHeaders`.
 */
export async function readMapOptions(
  flags: MapFlags,
  currentHeaders?: Record<string, string>,
): Promise<Record<string, unknown>> {
  const config = flags.config === undefined ? {} : await readConfig(flags.config);
  const options: Record<string, unknown> = { ...config, ...getFlagOptions(flags) };
  const flagHeaders = parseHeaderFlags(flags);
  if (Object.keys(flagHeaders).length > 0) {
    const { headers } = validate(mapOptionsSchema, { headers: options.headers ?? currentHeaders });
    options.headers = mergeHeaders(headers, flagHeaders);
  }
  return options;
}

/** Returns only the options whose flags are set. */
function getFlagOptions(flags: MapFlags): Record<string, unknown> {
  const options = {
    limit: flags.limit,
    includePaths: flags.include,
    excludePaths: flags.exclude,
    language: flags.language,
    hostAliases: flags.hostAlias,
    followLinks: flags.followLinks,
    maxDepth: flags.depth,
    maxPages: flags.maxPages,
    checkPages: flags.checkPages,
    respectRobotsTxt: flags.respectRobotsTxt,
    maxRequestsPerSecond: flags.maxRequestsPerSecond,
    requestTimeout: flags.timeout,
    timeout: flags.deadline,
    browserMode: flags.browserMode,
    ...(flags.search !== undefined && { search: flags.search, searchMode: 'phrase' }),
    ...(flags.searchWords !== undefined && { search: flags.searchWords, searchMode: 'words' }),
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}

async function readConfig(argument: string): Promise<object> {
  if (!argument.startsWith('@')) {
    const hint = /^\s*[{[]/.test(argument) ? '' : ' To read a file, write --config @FILE.';
    return parseConfig(argument, '--config', hint);
  }
  const path = argument.slice(1);
  const { readTextFile } = await import('../text-file.ts');
  return parseConfig(await readTextFile(path, MAX_CONFIG_BYTES), path);
}

function parseConfig(text: string, source: string, hint = ''): object {
  let config: unknown;
  try {
    config = JSON.parse(text);
  } catch (error) {
    // The `JSON.parse` message quotes the input, which may contain a header value.
    const position = /\(line \d+ column \d+\)/.exec(String(error))?.[0];
    const rule = 'JSON has straight double quotes, no comments and no trailing commas.';
    throw new UsageError(
      `${source} is not JSON${position ? ` ${position}` : ''}.${hint || ` ${rule}`}`,
    );
  }
  if (typeof config !== 'object' || config === null || Array.isArray(config)) {
    throw new UsageError(`${source} must be a JSON object, such as {"limit": 100}.`);
  }
  return config;
}
