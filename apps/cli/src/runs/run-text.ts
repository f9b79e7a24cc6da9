import { formatCount, formatCrawlRate } from '@mapmill/text';
import type { Run, RunList } from '@mapmill/sdk';
import { getAdvice } from '@mapmill/results/advice';
import { formatRemedy } from '../map/advice-text.ts';
import { formatTable } from '../table.ts';
import { sanitizeText } from '../terminal.ts';
import type { RunsFlags } from './flags.ts';

export function isJsonOutput({ format }: RunsFlags): boolean {
  return format ? format === 'json' : !process.stdout.isTTY;
}

export function formatRunList({ runs, page, limit, total }: RunList): string {
  if (total === 0) return 'No runs.\n';
  const rows = runs.map((run) => [
    run.id,
    run.outcome ?? run.status,
    getUrlCount(run),
    formatAge(run),
    run.url,
  ]);
  const pages = Math.ceil(total / limit);
  const pagination =
    pages > 1 || page > 1 ? `Page ${page} of ${pages}, ${formatCount(total, 'run')}.\n` : '';
  return formatTable(['ID', 'STATUS', 'URLS', 'AGE', 'SITE'], rows) + pagination;
}

export function formatRun(run: Run): string {
  const result = run.result_data;
  const advice = result && getAdvice(result);
  const fields = [
    ['Run', run.id],
    ['Site', run.url],
    ['Status', run.status],
    ['Outcome', run.status === 'completed' && run.outcome],
    ['Error', run.error_code && `${run.last_error} (${run.error_code})`],
    ['URLs', getUrlCount(run)?.toLocaleString('en')],
    ['Pages', describePages(run)],
    ['Coverage', result?.coverage],
    ['Truncated', result?.truncated_by && `by ${result.truncated_by}: the site may have more URLs`],
    ['Empty', result?.reason && `${advice?.title} (${result.reason})`],
    ['Advice', advice && `${advice.cause} ${formatRemedy(advice)}`],
    ['Continue', run.resumable && `mapmill runs retry --resume ${run.id}`],
    ['Created', run.created_at],
    ['Took', run.processing_time_ms !== null && `${run.processing_time_ms / 1000} s`],
    ['Credits', String(run.credits_used)],
    ['Batch', run.batch_id],
    ['Retry of', run.retry_of],
    ['Replaced', run.replaced_by && `by ${run.replaced_by}, which the batch uses instead`],
    ['Webhook', run.webhook && `${run.webhook.status} (${run.webhook.url})`],
    ...(result?.warnings ?? []).map((warning) => ['Warning', warning] as const),
  ] as const;
  const lines = fields.map(([name, value]) =>
    value ? `${name.padEnd(11)}${sanitizeText(value)}\n` : '',
  );
  return lines.join('');
}

function describePages({ status, progress }: Run): string | undefined {
  const { pages_read: readCount, pages_queued: queuedCount = 0 } = progress;
  if (readCount === undefined) return undefined;
  const counts = `${readCount.toLocaleString('en')} fetched, ${queuedCount.toLocaleString('en')} queued`;
  const rate = status === 'processing' && formatCrawlRate(progress);
  return rate ? `${counts}, ${rate}` : counts;
}

function getUrlCount(run: Run): number | undefined {
  return run.status === 'processing' ? run.progress.links : run.result_data?.total;
}

function formatAge(run: Run): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(run.created_at)) / 60_000));
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}
