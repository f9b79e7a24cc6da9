import { memo } from 'react';
import { InlinkList } from '../audit/inlink-list.tsx';
import { Badge } from '../design/badge.tsx';
import { SiteLink } from '../design/site-link.tsx';
import { toReadableUrl } from '../text/urls.ts';
import { formatDateChange } from '../text/times.ts';
import type { ListedLink } from './search.ts';
import './link-row.css';

const SOURCES = { sitemap: undefined, inventory: 'inventory', feed: 'feed', page: 'page link' };

interface LinkRowProps {
  /** Undefined until it has loaded. */
  link: (ListedLink & { previous_lastmod?: string | undefined }) | undefined;
  homeUrl: string;
}

export const LinkRow = memo(function LinkRow({ link, homeUrl }: LinkRowProps) {
  if (!link) return <span className="skeleton-line" />;
  const { url, title, source, lastmod, previous_lastmod: previousLastmod } = link;
  const detail = link.detail ?? describeCheck(link);
  return (
    <>
      <div className="link-main">
        <PageStatus link={link} />
        <SiteLink url={url} homeUrl={homeUrl} tabIndex={-1} />
      </div>
      {title && (
        <span className="link-title clipped" title={title}>
          <bdi>{title}</bdi>
        </span>
      )}
      {previousLastmod && lastmod ? (
        <span className="link-change" title={`${previousLastmod} → ${lastmod}`}>
          {formatDateChange(previousLastmod, lastmod)}
        </span>
      ) : (
        <span className="link-date figure" title={lastmod}>
          {lastmod?.slice(0, 'YYYY-MM-DD'.length) ?? (source && SOURCES[source])}
        </span>
      )}
      {detail && <span className="link-detail">{detail}</span>}
      <InlinkList key={url} target={link} homeUrl={homeUrl} />
    </>
  );
});

function PageStatus({ link: { status_code: status, error } }: { link: ListedLink }) {
  if (status === undefined) return error && <Badge tone="danger">Error</Badge>;
  if (status >= 400) return <Badge tone="danger">{status}</Badge>;
  return <Badge tone={status >= 300 ? 'warning' : 'success'}>{status}</Badge>;
}

/** Formats the `checkPages` fields of a link, except for its status code. */
function describeCheck({ error, redirects_to: target, canonical, noindex }: ListedLink): string {
  return [
    error,
    target && `Redirects to ${toReadableUrl(target)}`,
    canonical && `Canonical is ${toReadableUrl(canonical)}`,
    noindex && 'noindex',
  ]
    .filter(Boolean)
    .join(' · ');
}
