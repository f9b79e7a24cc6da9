import type { Run } from '@mapmill/contracts';
import { useRef } from 'react';
import { AuditCard } from '../audit/audit-card.tsx';
import { useAudit } from '../audit/use-audit.ts';
import { FreshnessCard } from '../charts/freshness-card.tsx';
import { SectionsCard } from '../charts/sections-card.tsx';
import { ResultCard } from './result-card.tsx';
import { useLinkFilter } from './use-link-filter.ts';
import type { LoadedLinks } from './use-links.ts';
import type { LinkView } from './use-matches.ts';
import './url-browser.css';

/** A list with at most this many links uses a shorter card. */
const SHORT_LIST_LINKS = 7;

interface UrlBrowserProps {
  run: Run;
  loaded: LoadedLinks;
  homeUrl: string;
}

/** The URL list and the cards that filter it. */
export function UrlBrowser({ run, loaded, homeUrl }: UrlBrowserProps) {
  const audit = useAudit(run);
  const { filter, updateFilter } = useLinkFilter(audit.data?.findings);
  const columns = useRef<HTMLDivElement>(null);

  const view: LinkView = {
    loaded,
    mappedAt: Date.parse(run.completed_at ?? run.created_at),
    filter,
    onFilter(change) {
      updateFilter(change);
      // The list may be outside the viewport, above or below the clicked card.
      columns.current?.querySelector('.card')?.scrollIntoView({ block: 'nearest' });
    },
  };

  return (
    <>
      {audit.isEnabled && <AuditCard query={audit} view={view} />}
      {(loaded.total > 0 || filter.finding) && (
        <div
          ref={columns}
          className="page-columns url-browser"
          data-short={loaded.total <= SHORT_LIST_LINKS || undefined}
        >
          <ResultCard view={{ ...view, onFilter: updateFilter }} homeUrl={homeUrl} />
          <div className="stack">
            <SectionsCard view={view} />
            <FreshnessCard view={view} />
          </div>
        </div>
      )}
    </>
  );
}
