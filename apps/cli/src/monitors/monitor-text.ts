import {
  type ChangesPage,
  type Monitor,
  type MonitorCheck,
  type MonitorCheckList,
  type MonitorList,
  type UnconfirmedPages,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { formatTable } from '../table.ts';
import { sanitizeText } from '../terminal.ts';

export function formatMonitorList({ monitors, ...paging }: MonitorList): string {
  if (paging.total === 0) return 'No monitors.\n';
  const rows = monitors.map(({ id, name, urls, next_check_at: next, last_check: last }) => [
    id,
    next ? formatTime(next) : 'paused',
    last?.status,
    last?.total,
    name ?? urls.slice(0, 3).join(', '),
  ]);
  return (
    formatTable(['ID', 'NEXT CHECK', 'LAST CHECK', 'URLS', 'NAME'], rows) + formatPagination(paging)
  );
}

export function formatMonitor(monitor: Monitor): string {
  const { schedule, next_check_at: next, last_check: last, webhook, sites = [] } = monitor;
  const fields = [
    ['Monitor', monitor.id],
    ['Name', monitor.name],
    ['Schedule', `${schedule.cron} (${schedule.timezone})`],
    ['Next check', next ? formatTime(next) : 'paused'],
    ['Last check', last && `${formatTime(last.created_at)}, ${formatCheckResult(last)}`],
    ['Webhook', webhook && `${webhook.status} (${webhook.url})`],
  ] as const;
  const lines = fields.map(([name, value]) =>
    value ? `${name.padEnd(12)}${sanitizeText(value)}\n` : '',
  );
  const rows = sites.map(({ url, status, total, message }) => [url, status, total, message]);
  return `${lines.join('')}\n${formatTable(['SITE', 'STATUS', 'URLS', 'NOTE'], rows)}`;
}

export function formatCheck(check: MonitorCheck): string {
  return `Check ${check.id}: ${sanitizeText(formatCheckResult(check))}\n`;
}

export function formatCheckList({ checks, ...paging }: MonitorCheckList): string {
  if (paging.total === 0) return 'No checks.\n';
  const rows = checks.map(
    ({ id, created_at, status, total, added, removed, changed, last_error }) => {
      return [id, formatTime(created_at), status, total, added, removed, changed, last_error];
    },
  );
  const header = ['ID', 'STARTED', 'STATUS', 'URLS', 'ADDED', 'REMOVED', 'CHANGED', 'ERROR'];
  return formatTable(header, rows) + formatPagination(paging);
}

export function formatChanges({ changes, next, has_more: hasMore }: ChangesPage): string {
  const lines = changes.map(({ at, kind, url, reason, moved_to: target }) => {
    const detail = target ? ` -> ${target}` : reason ? ` (${reason})` : '';
    return `${formatTime(at)}  ${kind.padEnd(8)}  ${sanitizeText(url + detail)}\n`;
  });
  const state = hasMore ? 'There are more changes' : `No ${lines.length > 0 ? 'more ' : ''}changes`;
  return `${lines.join('')}${state}. Continue with --after ${sanitizeText(next)}\n`;
}

export function formatUnconfirmedPages({ pages }: UnconfirmedPages): string {
  if (pages.length === 0) return 'No unconfirmed pages.\n';
  const rows = pages.map((page) => [
    formatTime(page.since),
    page.reason,
    page.status_code,
    page.url,
  ]);
  return formatTable(['SINCE', 'REASON', 'STATUS', 'URL'], rows);
}

function formatCheckResult(check: MonitorCheck): string {
  if (check.status === 'processing') return 'in progress';
  if (check.status === 'cancelled') return 'cancelled before any site was compared';
  if (check.status === 'failed') return `failed: ${check.last_error} (${check.error_code})`;
  return [
    `${check.added} added, ${check.removed} removed, ${check.changed} changed`,
    check.unlisted > 0 && `${check.unlisted} unlisted`,
    check.baselined > 0 && `${formatCount(check.baselined, 'URL')} joined the baseline`,
    check.unconfirmed > 0 && `${formatCount(check.unconfirmed, 'absence')} unconfirmed`,
    check.failed_sites > 0 && `${formatCount(check.failed_sites, 'site')} failed`,
    check.warning,
  ]
    .filter(Boolean)
    .join('; ');
}

function formatTime(instant: string): string {
  return `${instant.slice(0, 10)} ${instant.slice(11, 16)} UTC`;
}

function formatPagination({ page, limit, total }: Omit<MonitorList, 'monitors'>): string {
  const pages = Math.ceil(total / limit);
  return pages > 1 || page > 1 ? `Page ${page} of ${pages}.\n` : '';
}
