import { type Monitor, type MonitorCheck } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { Ban, Check, CircleDashed, LoaderCircle, X } from 'lucide-react';
import { Badge } from '../design/badge.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { formatShortUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { capitalize } from '../text/sentences.ts';

export function getMonitorTitle({ name, urls }: Monitor): string {
  const [first = '', ...others] = urls;
  return (
    name ??
    formatShortUrl(first) + (others.length > 0 ? ` and ${formatNumber(others.length)} more` : '')
  );
}

/** The `homeUrl` of a monitor's lists. With several sites, the host is always displayed. */
export function getHomeUrl({ urls }: Monitor): string {
  return urls.length === 1 ? (urls[0] ?? '') : '';
}

export function CheckBadge({ check }: { check: MonitorCheck }) {
  if (check.status === 'processing')
    return (
      <Badge tone="accent" icon={LoaderCircle} spinning>
        Checking
      </Badge>
    );
  if (check.status === 'failed')
    return (
      <Badge tone="danger" icon={X}>
        Failed
      </Badge>
    );
  if (check.status === 'cancelled') return <Badge icon={Ban}>Cancelled</Badge>;
  if (check.failed_sites + check.incomplete_sites > 0)
    return (
      <Badge tone="warning" icon={CircleDashed}>
        Partial
      </Badge>
    );
  return (
    <Badge tone="success" icon={Check}>
      Completed
    </Badge>
  );
}

/** "2 added, 1 removed". Empty if the check reported no change. */
export function describeChangeCounts(check: MonitorCheck): string {
  return (['added', 'removed', 'changed', 'unlisted'] as const)
    .filter((kind) => check[kind] > 0)
    .map((kind) => `${formatNumber(check[kind])} ${kind}`)
    .join(', ');
}

/** Summarizes a check's change counts, or returns its error. */
export function describeCheck(check: MonitorCheck): string {
  if (check.status === 'processing') return 'Mapping the sites';
  if (check.status === 'cancelled') return 'Cancelled before any site was compared';
  if (check.status === 'failed')
    return replaceOptionNames(check.last_error ?? 'No site could be mapped');

  const changes = [describeChangeCounts(check)];
  if (check.baselined > 0) changes.push(`baseline of ${formatCount(check.baselined, 'URL')}`);
  const parts = [
    changes.filter(Boolean).join(', ') || 'no changes',
    check.unconfirmed > 0 && `${formatNumber(check.unconfirmed)} unconfirmed`,
    check.failed_sites > 0 && `${formatCount(check.failed_sites, 'site')} failed`,
    check.incomplete_sites > 0 && `${formatCount(check.incomplete_sites, 'site')} incomplete`,
  ];
  return capitalize(parts.filter(Boolean).join(' · '));
}
