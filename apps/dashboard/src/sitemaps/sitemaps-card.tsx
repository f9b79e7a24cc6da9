import { type Run, type SitemapDetail, type SitemapOutcome } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { Badge, type Tone } from '../design/badge.tsx';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { Segmented } from '../design/segmented.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { SiteLink } from '../design/site-link.tsx';
import { Placeholder } from '../design/states.tsx';
import { useRemap, type Remap } from '../run-detail/use-remap.ts';
import { formatShortUrl } from '../text/urls.ts';
import { formatBytes, formatNumber } from '../text/numbers.ts';
import { TreeItem } from '../design/tree-item.tsx';
import { buildSitemapTree, type SitemapNode } from './sitemap-tree.ts';
import './sitemaps-card.css';

const OUTCOMES: Record<SitemapOutcome, { label: string; tone: Tone }> = {
  read: { label: 'Read', tone: 'success' },
  partial: { label: 'Partly read', tone: 'warning' },
  failed: { label: 'Failed', tone: 'danger' },
  not_found: { label: 'Not found', tone: 'neutral' },
  disallowed: { label: 'Disallowed', tone: 'neutral' },
  duplicate: { label: 'Duplicate', tone: 'neutral' },
  skipped: { label: 'Not read', tone: 'neutral' },
};

interface SitemapsCardProps {
  run: Run;
  query: UseQueryResult<SitemapDetail[]>;
  homeUrl: string;
}

/** Lists a run's sitemaps and the outcome of each. */
export function SitemapsCard({ query, ...props }: SitemapsCardProps) {
  if (query.data) return <LoadedSitemapsCard details={query.data} {...props} />;
  return (
    <Card title="Sitemaps">
      <Placeholder query={query} />
    </Card>
  );
}

function LoadedSitemapsCard({
  run,
  details,
  homeUrl,
}: Omit<SitemapsCardProps, 'query'> & { details: SitemapDetail[] }) {
  const remap = useRemap(run);
  const [view, setView] = useState<'all' | 'unread'>('all');
  const unread = useMemo(
    () => details.filter((detail) => detail.outcome !== 'read' && detail.outcome !== 'duplicate'),
    [details],
  );
  const tree = useMemo(
    () => buildSitemapTree(view === 'all' ? details : unread),
    [details, unread, view],
  );

  const views = [
    { value: 'all', label: 'All' },
    { value: 'unread', label: `Incomplete · ${formatNumber(unread.length)}` },
  ] as const;
  const viewSelector = unread.length > 0 && unread.length < details.length && (
    <Segmented label="Sitemaps to show" segments={views} value={view} onChange={setView} />
  );

  return (
    <Card title="Sitemaps" note={formatNumber(details.length)} actions={viewSelector}>
      {details.length === 0 ? (
        <p className="card-body muted">
          {run.config.sitemapMode === 'skip'
            ? 'This map’s options skip sitemaps.'
            : 'No sitemap was found.'}
        </p>
      ) : (
        <div className="tree sitemaps">
          <SitemapList key={view} nodes={tree} depth={0} homeUrl={homeUrl} remap={remap} />
        </div>
      )}
    </Card>
  );
}

interface SitemapRowProps {
  homeUrl: string;
  remap: Remap | undefined;
}

function SitemapList({
  nodes,
  depth,
  ...shared
}: SitemapRowProps & { nodes: SitemapNode[]; depth: number }) {
  return (
    <ul>
      <ShowMore items={nodes} first={10}>
        {({ detail, children }, index) => (
          <TreeItem
            key={detail.url}
            name={formatShortUrl(detail.url)}
            row={<SitemapRow detail={detail} {...shared} />}
            startsOpen={depth === 0 && index < 3}
          >
            {children.length > 0 && <SitemapList nodes={children} depth={depth + 1} {...shared} />}
          </TreeItem>
        )}
      </ShowMore>
    </ul>
  );
}

function SitemapRow({ detail, homeUrl, remap }: SitemapRowProps & { detail: SitemapDetail }) {
  const { label, tone } = OUTCOMES[detail.outcome];
  return (
    <div className="sitemap">
      <SiteLink url={detail.url} homeUrl={homeUrl} />
      <span className="sitemap-metadata muted figure">{describeSitemap(detail)}</span>
      <span className="sitemap-outcome">
        <Badge tone={tone}>{label}</Badge>
      </span>
      {remap && (
        <Button
          variant="quiet"
          size="small"
          aria-label="Map only this sitemap"
          disabledReason={remap.isBusy && 'Another map is being started.'}
          onClick={() =>
            remap.start({ sitemap: detail.url, sitemapMode: 'include', followLinks: 'never' })
          }
        >
          Map only this
        </Button>
      )}
    </div>
  );
}

function describeSitemap({ format, entries, bytes, status_code: status }: SitemapDetail): string {
  if (format === null) return status === null ? '' : `HTTP ${status}`;
  return `${formatCount(entries, format === 'index' ? 'sitemap' : 'URL')} · ${formatBytes(bytes)}`;
}
