import type { Coverage, Run } from '@mapmill/contracts';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Card } from '../design/card.tsx';
import { DescriptionList, type DescriptionItem } from '../design/description-list.tsx';
import { describeOptions } from '../options/describe-options.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { toReadableUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { formatDateTime } from '../text/times.ts';
import { describeWebhook } from '../text/webhooks.ts';

const COVERAGE: Record<Coverage, string> = {
  links: 'Followed links',
  sitemap: 'Sitemaps',
  inventory: 'An inventory',
  feed: 'A feed',
  page: 'One page’s links',
};

/** Shows a run's metadata and its non-default options. */
export function DetailsCard({ run }: { run: Run }) {
  const { defaults } = useServerLimits(run.config);
  const result = run.result_data;
  const items: DescriptionItem[] = [
    ['URL', toReadableUrl(result?.url ?? run.url)],
    ['Page status', result?.page_status_code],
    ['Based on', result?.coverage && COVERAGE[result.coverage]],
    ['Complete', result && (result.complete ? 'Yes' : 'No')],
    ['Error code', run.error_code],
    ['Created', formatDateTime(run.created_at)],
    ['Credits', formatNumber(run.credits_used)],
    ...describeOptions(run.config, defaults),
    ['Webhook', run.webhook && describeWebhook(run.webhook)],
    ['Retry of', run.retry_of && <IdLink id={run.retry_of} to={PATHS.run(run.retry_of)} />],
    ['Batch', run.batch_id && <IdLink id={run.batch_id} to={PATHS.batch(run.batch_id)} />],
    ['Run ID', <code key="id">{run.id}</code>],
  ];

  return (
    <Card title="Details">
      <DescriptionList items={items} />
    </Card>
  );
}

function IdLink({ id, to }: { id: string; to: string }) {
  return (
    <Link className="text-link" to={to}>
      <code>{id.slice(0, 8)}</code>
    </Link>
  );
}
