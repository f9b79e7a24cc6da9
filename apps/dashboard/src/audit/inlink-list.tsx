import type { FindingUrl } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { useState } from 'react';
import { ShowMore } from '../design/show-more.tsx';
import { SiteLink } from '../design/site-link.tsx';
import './inlink-list.css';

const INITIAL_INLINKS = 10;

/** The pages that link to a finding's URL. They are rendered only while the list is expanded. */
export function InlinkList({
  target,
  homeUrl,
}: {
  target: Omit<FindingUrl, 'reason'>;
  homeUrl: string;
}) {
  const [isOpen, setOpen] = useState(false);
  const { inlinks = [], inlink_count: count = 0 } = target;
  if (count === 0) return null;
  return (
    <details className="inlinks" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Linked from {formatCount(count, 'page')}</summary>
      {isOpen && (
        <ul aria-label={`Pages that link to ${target.url}`}>
          <ShowMore items={inlinks} first={INITIAL_INLINKS}>
            {({ url, text }, index) => (
              <li key={index}>
                <SiteLink url={url} homeUrl={homeUrl} />
                <bdi className="clipped">{text && `“${text}”`}</bdi>
              </li>
            )}
          </ShowMore>
          {count > inlinks.length && (
            <li>
              {formatCount(count - inlinks.length, 'more page is', 'more pages are')} not listed.
            </li>
          )}
        </ul>
      )}
    </details>
  );
}
