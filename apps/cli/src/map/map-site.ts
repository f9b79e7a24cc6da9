import { fstatSync } from 'node:fs';
import { type MapProgress, type MapSummary } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { MapStream } from '@mapmill/crawler';
import { SitemapTooLargeError } from '@mapmill/results';
import { getAdvice } from '@mapmill/results/advice';
import { UsageError } from '../failure.ts';
import { sanitizeText } from '../terminal.ts';
import { createCrawler } from './crawler.ts';
import { formatRemedy } from './advice-text.ts';
import type { MapCommandFlags, OutputFormat } from './flags.ts';
import { onInterrupt } from './interrupt.ts';
import { reduceMemoryForLongCrawl } from './long-crawl.ts';
import { resolveMapOptions } from './options.ts';
import {
  describeProgress,
  formatElapsedTime,
  showStatusLine,
  type StatusLine,
} from './progress.ts';
import { generateResultText } from './result-text.ts';
import { startMap } from './start-map.ts';
import { getStateOptions, type StateFlag } from './state-flag.ts';
import { writeToStdout } from './stdout.ts';

export async function mapSite(seed: string, flags: MapCommandFlags & StateFlag): Promise<void> {
  const { format, out } = flags;
  if (out !== undefined && format !== 'sitemap') {
    throw new UsageError('--out goes with --format sitemap. For other formats, use > FILE.');
  }
  const options = await resolveMapOptions(flags);
  const crawler = createCrawler(flags);
  let progress: MapProgress | undefined;
  function onProgress(counts: MapProgress): void {
    progress = counts;
    reduceMemoryForLongCrawl(counts);
  }
  const stream = await startMap(crawler, seed, {
    ...options,
    ...getStateOptions(flags),
    onProgress,
  });
  onInterrupt(() => stream.stop());

  const status = showStatusLine(() => describeProgress(progress));
  try {
    if (out !== undefined) {
      const { writeSitemapDirectory } = await import('./sitemap-directory.ts');
      await writeSitemapDirectory(stream, out);
    } else if (!(await writeToStdout(generateOutput(stream, format, status)))) return;
  } catch (error) {
    if (!(error instanceof SitemapTooLargeError)) throw error;
    throw new UsageError(`${error.message} Add --out DIRECTORY to write several, with an index.`);
  } finally {
    status.end();
    await crawler.close();
  }
  reportSummary(stream.summary);
}

async function* generateOutput(stream: MapStream, format: OutputFormat, status: StatusLine) {
  const sharesTerminal = isOutputOnTerminal(format);
  for await (const chunk of generateResultText(stream, format)) {
    // Only the last piece of JSON ends a line, and `jq` prints as soon as it has that one.
    if (sharesTerminal || (format === 'json' && chunk.endsWith('\n'))) status.end();
    yield chunk;
  }
}

/** Whether links may appear on the terminal while the map runs, directly or through a filter. */
function isOutputOnTerminal(format: OutputFormat): boolean {
  return process.stdout.isTTY || (format !== 'json' && !fstatSync(process.stdout.fd).isFile());
}

function reportSummary(summary: MapSummary): void {
  const { warnings, reason, total } = summary;
  const advice = getAdvice(summary);
  const lines = warnings.map((warning) => `warning: ${warning}`);
  if (reason && advice) {
    lines.push(`No URLs: ${advice.title} (${reason}). ${formatRemedy(advice)}`);
  } else if (process.stderr.isTTY) {
    if (advice) lines.push(`${advice.title}. ${formatRemedy(advice)}`);
    lines.push(`${formatCount(total, 'URL')} in ${formatElapsedTime()}`);
  }
  for (const line of lines) process.stderr.write(`${sanitizeText(line)}\n`);
}
