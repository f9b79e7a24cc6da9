import type { MonitorChange } from '@mapmill/contracts';
import { describeError } from '../api/describe-error.ts';
import { describeChange } from '../changes/describe-change.ts';
import { Badge, type Tone } from '../design/badge.tsx';
import { Button } from '../design/button.tsx';
import { SiteLink } from '../design/site-link.tsx';
import { Placeholder } from '../design/states.tsx';
import { VirtualList } from '../links/virtual-list.tsx';
import { formatDateTime } from '../text/times.ts';
import type { useFeed } from './monitor-queries.ts';
import '../links/link-row.css';

const KINDS: Record<MonitorChange['kind'], { label: string; tone: Tone; detail?: string }> = {
  added: { label: 'Added', tone: 'success' },
  removed: { label: 'Removed', tone: 'danger' },
  changed: { label: 'Changed', tone: 'warning' },
  unlisted: {
    label: 'Unlisted',
    tone: 'neutral',
    detail: 'The site no longer lists it, but it still responds',
  },
};

interface FeedListProps {
  feed: ReturnType<typeof useFeed>;
  homeUrl: string;
  emptyText: string;
}

/** Lists the loaded pages of `feed`, with a button that loads the next one. */
export function FeedList({ feed, homeUrl, emptyText }: FeedListProps) {
  const changes = feed.data?.pages.flatMap((page) => page.changes);
  if (!changes) return <Placeholder query={feed} />;
  if (changes.length === 0) return <p className="card-body muted">{emptyText}</p>;
  return (
    <>
      <VirtualList label="Feed of changes" count={changes.length}>
        {(index) => <ChangeRow change={changes[index]} homeUrl={homeUrl} />}
      </VirtualList>
      {feed.hasNextPage && (
        <div className="card-footer">
          <Button
            size="small"
            busy={feed.isFetchingNextPage}
            onClick={() => void feed.fetchNextPage()}
          >
            Load older changes
          </Button>
          {feed.error && <span role="alert">{describeError(feed.error)}</span>}
        </div>
      )}
    </>
  );
}

function ChangeRow({ change, homeUrl }: { change: MonitorChange | undefined; homeUrl: string }) {
  if (!change) return null;
  const { label, tone, detail = describeChange(change) } = KINDS[change.kind];
  return (
    <>
      <div className="link-main">
        <Badge tone={tone}>{label}</Badge>
        <SiteLink url={change.url} homeUrl={homeUrl} tabIndex={-1} />
      </div>
      <time className="link-change" dateTime={change.at}>
        {formatDateTime(change.at)}
      </time>
      {detail && <span className="link-detail">{detail}</span>}
    </>
  );
}
