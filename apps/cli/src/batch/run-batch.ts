import { setMaxListeners } from 'node:events';
import { formatCount } from '@mapmill/text';
import type { SiteList } from '@mapmill/site-list';
import { UsageError } from '../failure.ts';
import { onInterrupt } from '../map/interrupt.ts';
import { showStatusLine } from '../map/progress.ts';
import { writeToStdout } from '../map/stdout.ts';
import { beginBatch } from './begin.ts';
import type { BatchFlags } from './flags.ts';
import { BatchDirectory, checkOutputDirectory } from './directory.ts';
import { lockDirectory } from './lock.ts';
import type { Mapper } from './mapper.ts';
import { printNotice } from './print-notice.ts';
import { createRetryFilter } from './outcomes.ts';
import { ProgressBar } from './progress-bar.ts';
import { describeList, readSiteList, showList } from './read-list.ts';
import { Recorder } from './recorder.ts';
import type { Outcome } from './journal.ts';
import { writeSummaryFiles } from './summary-files.ts';
import { buildSummaryRows } from './summary-rows.ts';
import { formatSummary } from './summary-text.ts';
import { generateUrlsCsv } from './urls-file.ts';

const INTERRUPTED = new Error('Interrupted.');

export async function runBatch(file: string, flags: BatchFlags): Promise<void> {
  if (flags.name !== undefined && !flags.server) {
    throw new UsageError('--name names the batch on a server, and needs --server.');
  }
  const list = await readSiteList(file, flags.column);
  if (flags.dryRun) return showList(list);
  checkOutputDirectory(flags.out);
  const mapper = flags.server
    ? await (await import('./server-mapper.ts')).createServerMapper(file, flags)
    : await (await import('./local-mapper.ts')).createLocalMapper(flags);

  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const unlock = await lockDirectory(flags.out, (error) => stop.abort(error));
  onInterrupt(() => stop.abort(INTERRUPTED));
  try {
    const directory = new BatchDirectory(flags.out);
    const { plan, notice } = beginBatch(directory, {
      workspace: mapper.workspace,
      options: mapper.options,
      sites: list.sites,
      refresh: flags.refresh === true,
      shouldRetry: createRetryFilter(flags),
    });
    // The summary reports the invalid rows.
    describeList(list, ['heading', 'comment']);
    if (notice) printNotice(notice);

    const rows = buildSummaryRows(
      directory,
      list,
      await mapRemaining(directory, list, mapper, stop),
    );
    await directory.write(plan.urls_file, generateUrlsCsv(directory, rows, mapper.fetchesPages), {
      signal: stop.signal,
    });
    await writeSummaryFiles(directory, rows, list.otherColumns);
    directory.writePlan({ ...plan, state: 'finished', retrying: false });
    await writeToStdout([formatSummary(directory, plan, rows)]);
    if (!rows.some((row) => row.file)) throw new Error('No site could be mapped.');
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    const onServer = mapper.workspace ? ' Runs that the server has accepted continue.' : '';
    printNotice(`Run the same command to resume.${onServer}`);
    if (stop.signal.reason !== INTERRUPTED) throw stop.signal.reason;
  } finally {
    await unlock();
  }
}

async function mapRemaining(
  directory: BatchDirectory,
  list: SiteList,
  mapper: Mapper,
  stop: AbortController,
): Promise<Map<string, Outcome>> {
  const outcomes = await readFinished(directory);
  const sites = list.sites.filter((site) => !outcomes.has(site.key));
  const finished = list.sites.flatMap((site) => outcomes.get(site.key) ?? []);
  const unlisted = outcomes.size - finished.length;
  if (finished.length > 0) {
    printNotice(
      `${formatCount(finished.length, 'site')} finished, ${sites.length.toLocaleString('en')} to go.`,
    );
  }
  if (unlisted > 0) {
    printNotice(
      `Omitted from the summary: ${formatCount(unlisted, 'finished site')} no longer in the list.`,
    );
  }

  const progress = new ProgressBar(list.sites.length, finished);
  const recorder = new Recorder(directory, (outcome) => {
    outcomes.set(outcome.site, outcome);
    progress.add(outcome);
  });
  const statusLine = showStatusLine(() => progress.render());
  await mapper
    .run({ sites, directory, recorder, stop })
    .catch((error: unknown) => stop.abort(error));
  statusLine.end();

  if (mapper.workspace) {
    for (const id of directory.readServerBatches()) printNotice(`On the server: batch ${id}`);
  }
  if (stop.signal.aborted) printNotice(`Stopped at ${progress.count}.`);
  stop.signal.throwIfAborted();
  return outcomes;
}

/** Reads the outcomes of finished sites, and upgrades those from version 0.1.0. */
async function readFinished(directory: BatchDirectory): Promise<Map<string, Outcome>> {
  const outcomes = directory.readOutcomes();
  const recorder = new Recorder(directory, (outcome) => outcomes.set(outcome.site, outcome));
  for (const outcome of outcomes.values()) {
    const isOld = outcome.status !== 'failed' && outcome.coverage === undefined;
    if (isOld) await recorder.upgrade(outcome);
  }
  return outcomes;
}
