import { type MonitorSite } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { Badge, type Tone } from '../design/badge.tsx';
import { Card } from '../design/card.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { formatShortUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import './sites-card.css';

const STATUSES: Record<MonitorSite['status'], { label: string; tone: Tone; rank: number }> = {
  failing: { label: 'Failing', tone: 'danger', rank: 0 },
  incomplete: { label: 'Incomplete', tone: 'warning', rank: 1 },
  new: { label: 'Not mapped yet', tone: 'neutral', rank: 2 },
  ok: { label: 'Complete', tone: 'success', rank: 3 },
};

/** Lists the status of each site, sorted by severity. */
export function SitesCard({ sites }: { sites: MonitorSite[] }) {
  const sortedSites = sites.toSorted((a, b) => STATUSES[a.status].rank - STATUSES[b.status].rank);
  return (
    <Card title="Sites" note={formatNumber(sites.length)}>
      <ul className="card-body monitor-sites">
        <ShowMore items={sortedSites} first={8}>
          {({ url, status, total, unconfirmed, message }) => (
            <li key={url}>
              <span>{formatShortUrl(url)}</span>
              <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>
              <p className="muted">
                {formatCount(total, 'URL')}
                {unconfirmed > 0 && ` · ${formatNumber(unconfirmed)} unconfirmed`}
                {message && ` · ${replaceOptionNames(message)}`}
              </p>
            </li>
          )}
        </ShowMore>
      </ul>
    </Card>
  );
}
