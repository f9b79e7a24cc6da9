import type { Batch, MonitorCheck } from '@mapmill/contracts';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Card } from '../design/card.tsx';
import { Placeholder } from '../design/states.tsx';
import { describeCheck } from '../monitors/check-summary.tsx';
import { FeedDownload } from '../monitors/feed-download.tsx';
import { FeedList } from '../monitors/feed-list.tsx';
import { useFeed } from '../monitors/monitor-queries.ts';
import { replaceOptionNames } from '../options/labels.ts';
import { useSession } from '../session/session.ts';

interface CheckChangesCardProps {
  check: NonNullable<Batch['check']>;
  site: string;
  homeUrl: string;
}

/** Shows the feed entries that a monitor's check reported for `site`. */
export function CheckChangesCard({ check, site, homeUrl }: CheckChangesCardProps) {
  const { client } = useSession();
  const { id, monitor_id: monitorId } = check;
  const [processing, setProcessing] = useState<MonitorCheck>();
  const query = useQuery({
    queryKey: ['ended check', id],
    queryFn: ({ signal }) =>
      client.monitors.waitForCheck(monitorId, id, { signal, onProgress: setProcessing }),
    staleTime: 'static',
  });
  const latest = query.data ?? processing;

  const note = (
    <>
      as reported by the{' '}
      <Link className="text-link" to={PATHS.monitor(monitorId)}>
        monitor
      </Link>
    </>
  );
  return (
    <Card
      title="Changes"
      note={note}
      actions={<FeedDownload monitorId={monitorId} filter={{ site, check_id: id }} />}
    >
      {latest && !query.error ? (
        <CheckChanges check={latest} site={site} homeUrl={homeUrl} />
      ) : (
        <Placeholder query={query} lines={2} />
      )}
    </Card>
  );
}

function CheckChanges({ check, site, homeUrl }: CheckChangesCardProps & { check: MonitorCheck }) {
  const feed = useFeed(check.monitor_id, check, { site, check_id: check.id });
  const emptyText = {
    processing: 'The check has reported no change for this site so far.',
    completed: 'The check reported no change for this site.',
    failed: 'This map was not compared with the baseline.',
    cancelled: 'This map was not compared with the baseline.',
  }[check.status];
  return (
    <>
      <div className="card-body muted">
        <p>All sites of the check: {describeCheck(check)}</p>
        {check.warning && <p>{replaceOptionNames(check.warning)}</p>}
      </div>
      <FeedList feed={feed} homeUrl={homeUrl} emptyText={emptyText} />
    </>
  );
}
