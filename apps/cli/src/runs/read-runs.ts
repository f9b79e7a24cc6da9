import { isFinal } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { formatPrintableJson } from '@mapmill/results';
import type { ReportFlags } from '../audit/flags.ts';
import { readBaseline, reportAudit } from '../audit/report.ts';
import { printDiff } from '../diff/diff-text.ts';
import type { DiffFlags } from '../diff/flags.ts';
import { UsageError } from '../failure.ts';
import { writeToStdout } from '../map/stdout.ts';
import { createClient, RESTART_MAX_RETRIES } from './client.ts';
import type { ExportFlags, GetFlags, ListFlags, ServerFlags } from './flags.ts';
import { formatRunList, formatRun, isJsonOutput } from './run-text.ts';

export async function listRuns(flags: ListFlags): Promise<void> {
  const { status, outcome, search, batch, limit, page } = flags;
  const query = { status, outcome, q: search, batch_id: batch, limit, page };
  const list = await createClient(flags).runs.list(query);
  await writeToStdout([
    isJsonOutput(flags) ? `${formatPrintableJson(list, 2)}\n` : formatRunList(list),
  ]);
}

export async function getRun(id: string, flags: GetFlags): Promise<void> {
  const { runs } = createClient(flags);
  const parts = { links: isJsonOutput(flags) && flags.links, details: isJsonOutput(flags) };
  let run = await runs.get(id, parts);
  // A crawl may outlast a deployment of the server.
  if (flags.wait && !isFinal(run.status))
    run = await createClient(flags, RESTART_MAX_RETRIES).runs.wait(id, parts);
  await writeToStdout([isJsonOutput(flags) ? `${formatPrintableJson(run, 2)}\n` : formatRun(run)]);
  if (flags.wait && run.status !== 'completed') process.exitCode = 1;
}

export async function exportLinks(id: string | undefined, flags: ExportFlags): Promise<void> {
  const { body } = await download(id, flags);
  await writeToStdout(body?.pipeThrough(new TextDecoderStream()) ?? []);
}

async function download(id: string | undefined, flags: ExportFlags): Promise<Response> {
  const { batch, format } = flags;
  if (id && !batch) return createClient(flags).runs.export(id, { format });
  if (id || !batch) throw new UsageError("Give either a run's id or --batch ID.");
  if (format === 'json' || format === 'sitemap')
    throw new UsageError('A batch is exported as csv, ndjson or txt.');

  const { batches } = createClient(flags);
  const { counts } = await batches.get(batch);
  const unfinished = counts.pending + counts.processing;
  if (unfinished > 0) {
    process.stderr.write(
      `warning: ${formatCount(unfinished, 'site is', 'sites are')} not mapped yet, or being retried.\n`,
    );
  }
  return batches.export(batch, { format });
}

export async function diffRun(
  id: string,
  flags: ServerFlags & DiffFlags & { against?: string },
): Promise<void> {
  await printDiff(
    await createClient(flags).runs.diff(id, { against: flags.against }),
    flags.format,
  );
}

export async function auditRun(id: string, flags: ServerFlags & ReportFlags): Promise<void> {
  const baseline = await readBaseline(flags);
  await reportAudit(await createClient(flags).runs.audit(id), flags, baseline);
}
