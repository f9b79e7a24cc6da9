import type { Monitor, UnconfirmedPage, UnconfirmedReason } from '@mapmill/contracts';
import { useState } from 'react';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { SiteLink } from '../design/site-link.tsx';
import { Placeholder } from '../design/states.tsx';
import { VirtualList } from '../links/virtual-list.tsx';
import { formatNumber } from '../text/numbers.ts';
import { formatDateTime } from '../text/times.ts';
import { getHomeUrl } from './check-summary.tsx';
import { useUnconfirmedPages } from './monitor-queries.ts';
import '../links/link-row.css';

/** Above this count, the response has megabytes and is fetched only on request. */
const MAX_AUTOMATIC_PAGES = 20_000;

const REASONS: Record<UnconfirmedReason, string> = {
  not_requested: 'It will be requested in a later check',
  robots_disallowed: 'robots.txt disallows requesting it',
  blocked: 'The site blocked the request',
  request_failed: 'The request failed',
  error_status: 'The site responded with an error',
  site_failing: 'Pages that are still listed fail too',
  map_incomplete: 'The map was incomplete',
};

/** Lists the pages that may have been removed. Renders nothing if there are none. */
export function UnconfirmedCard({ monitor }: { monitor: Monitor }) {
  const count = (monitor.sites ?? []).reduce((sum, site) => sum + site.unconfirmed, 0);
  const [isRequested, setRequested] = useState(false);
  const isEnabled = isRequested || count <= MAX_AUTOMATIC_PAGES;
  const query = useUnconfirmedPages(monitor, count > 0 && isEnabled);
  if (count === 0) return null;

  const pages = query.data?.pages;
  return (
    <Card title="Unconfirmed pages" note={formatNumber(pages?.length ?? count)}>
      <p className="card-body muted">
        These pages may have been removed. They stay in the baseline until a check confirms it.
      </p>
      {pages ? (
        <VirtualList label="List of unconfirmed pages" count={pages.length}>
          {(index) => <PageRow page={pages[index]} homeUrl={getHomeUrl(monitor)} />}
        </VirtualList>
      ) : isEnabled ? (
        <Placeholder query={query} lines={2} />
      ) : (
        <div className="card-body">
          <Button onClick={() => setRequested(true)}>List the pages</Button>
        </div>
      )}
    </Card>
  );
}

function PageRow({ page, homeUrl }: { page: UnconfirmedPage | undefined; homeUrl: string }) {
  if (!page) return null;
  return (
    <>
      <div className="link-main">
        <SiteLink url={page.url} homeUrl={homeUrl} tabIndex={-1} />
      </div>
      <time className="link-change" dateTime={page.since}>
        since {formatDateTime(page.since)}
      </time>
      <span className="link-detail">
        {REASONS[page.reason]}
        {page.status_code !== undefined && ` (HTTP ${page.status_code})`}
      </span>
    </>
  );
}
