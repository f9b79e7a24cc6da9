import {
  MapmillError,
  tryParseSeed,
  type CheckOutcome,
  type CheckProgress,
  type CheckSummary,
} from '@mapmill/contracts';
import type { CheckCallOptions, CheckStream, CrawlerClient } from '@mapmill/crawler';
import { formatCount, formatNumber } from '@mapmill/text';
import { UsageError } from '../failure.ts';
import { createCrawler } from '../map/crawler.ts';
import { parseHeaderFlags } from '../map/header-flags.ts';
import { onInterrupt } from '../map/interrupt.ts';
import { formatElapsedTime, showStatusLine } from '../map/progress.ts';
import { getStateOptions } from '../map/state-flag.ts';
import { writeToStdout } from '../map/stdout.ts';
import type { CheckFlags, CheckFormat } from './flags.ts';
import { formatSummary, WRITERS } from './output.ts';
import { readInput } from './read-input.ts';
import { parseRewrite, rewriteOrigins, type RewrittenRow } from './rewrite-origin.ts';

export async function checkFile(path: string, flags: CheckFlags): Promise<void> {
  const { format = process.stdout.isTTY ? 'text' : 'json', failOn = [] } = flags;
  const rewrites = flags.rewriteOrigin?.map(parseRewrite) ?? [];
  const options = getCheckOptions(
    flags,
    rewrites.map(({ to }) => to.origin),
  );
  const input = await readInput(path, flags.column);
  const rows = rewriteOrigins(input.rows, rewrites);

  // The hosts of `--rewrite-origin` were chosen by the user, whatever the input is.
  const allowSeedHost =
    input.trustsHosts ||
    rows.every(({ url, original_url }) => original_url ?? 'problem' in tryParseSeed(url));
  const crawler = createCrawler(flags, { allowSeedHost });
  let progress: CheckProgress = { total: rows.length, checked: 0 };
  const stream = startCheck(crawler, rows, {
    ...options,
    onProgress: (counts) => (progress = counts),
  });
  onInterrupt(() => stream.stop());

  const status = showStatusLine(
    () =>
      `${formatNumber(progress.checked)} of ${formatCount(progress.total, 'URL')}, ${formatElapsedTime()}`,
  );
  try {
    const onRows = process.stdout.isTTY ? () => status.end() : undefined;
    if (!(await writeToStdout(generateOutput(stream, rows, format, onRows)))) return;
  } finally {
    status.end();
    await crawler.close();
  }
  reportSummary(stream.summary, failOn);
}

/** With `--rewrite-origin`, the headers are meant for the new origins. */
function getCheckOptions(flags: CheckFlags, newOrigins: string[]): CheckCallOptions {
  const { respectRobotsTxt, maxRequestsPerSecond, userAgent } = flags;
  return {
    respectRobotsTxt,
    maxRequestsPerSecond,
    userAgent,
    ...getStateOptions(flags),
    headers: parseHeaderFlags(flags),
    headerOrigins: flags.headerOrigin ?? (newOrigins.length > 0 ? newOrigins : undefined),
    requestTimeout: flags.timeout,
    timeout: flags.deadline,
  };
}

function startCheck(
  crawler: CrawlerClient,
  rows: RewrittenRow[],
  options: CheckCallOptions,
): CheckStream {
  try {
    // An empty string is invalid, so it gets a row and no request.
    return crawler.checkStream(
      rows.map(({ url, error }) => (error ? '' : url)),
      options,
    );
  } catch (error) {
    const detail = error instanceof MapmillError ? error.details?.[0] : undefined;
    if (!detail?.field.startsWith('headerOrigins')) throw error;
    throw new UsageError(`--header-origin ${detail.message}.`);
  }
}

async function* generateOutput(
  stream: CheckStream,
  rows: RewrittenRow[],
  format: CheckFormat,
  onRows: (() => void) | undefined,
): AsyncGenerator<string, void> {
  const writer = WRITERS[format];
  let prefix = writer.header ?? '';
  let index = 0;
  for await (const batch of stream.batches()) {
    const outputRows = batch.map((checked) => {
      const { row, url, error, original_url } = rows[index++]!;
      return {
        row,
        ...checked,
        ...(error && { url, error }),
        ...(original_url && { original_url }),
      };
    });
    onRows?.();
    yield prefix + writer.formatRows(outputRows);
    prefix = writer.separator ?? '';
  }
  yield writer.formatFooter?.(stream.summary) ?? '';
}

/** Prints the counts, then throws if a row matches `--fail-on`. */
function reportSummary(summary: CheckSummary, failOn: CheckOutcome[]): void {
  const { counts } = summary;
  process.stderr.write(`${formatSummary(summary)}\n`);
  // `onInterrupt` has set the exit code.
  if (process.exitCode) return;
  if (counts.unchecked > 0) {
    const rowCount = formatCount(counts.unchecked, 'row');
    process.stderr.write(`warning: The check reached --deadline with ${rowCount} unchecked.\n`);
  }
  // An unchecked row may have any outcome, so it must not pass.
  const outcomes = new Set<CheckOutcome>(failOn.length > 0 ? [...failOn, 'unchecked'] : []);
  const failures = [...outcomes]
    .filter((outcome) => counts[outcome] > 0)
    .map((outcome) => `${outcome} (${counts[outcome]})`);
  if (failures.length > 0) throw new Error(`The check failed: ${failures.join(', ')}.`);
}
