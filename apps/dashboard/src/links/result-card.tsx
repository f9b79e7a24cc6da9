import { formatCount } from '@mapmill/text';
import { SearchX, X } from 'lucide-react';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { CopyButton } from '../design/copy-button.tsx';
import { SearchBox } from '../design/search-box.tsx';
import { EmptyState, Placeholder } from '../design/states.tsx';
import { AGES } from '../charts/freshness.ts';
import { decodeEscapes, toReadableHost } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { isFiltering, type ListedLink } from './search.ts';
import { LinkRow } from './link-row.tsx';
import { RunDownloadMenu } from './run-download-menu.tsx';
import type { LoadedLinks } from './use-links.ts';
import { getFilterKey, useMatches, type LinkView } from './use-matches.ts';
import { VirtualList } from './virtual-list.tsx';

const NO_FILTER = { text: '', section: undefined, age: undefined, finding: undefined };

/** Lists a run's URLs. Copy and Download include all of them, regardless of the filter. */
export function ResultCard({ view, homeUrl }: { view: LinkView; homeUrl: string }) {
  const { loaded, filter, onFilter } = view;
  const filtered = useMatches(view, { key: ['list'], enabled: true }, (links) =>
    isFiltering(filter) ? { key: getFilterKey(filter), links } : null,
  );
  const matches = isFiltering(filter) ? filtered.data?.links : undefined;
  const isSettled = loaded.isComplete && !filtered.isPlaceholderData;
  const shown = matches ?? loaded.links;

  const actions = (
    <>
      <CopyButton
        text={() => formatUrlLines(loaded.links)}
        contentLabel={formatCount(loaded.total, 'URL')}
        disabledReason={!loaded.isComplete && 'Some URLs have not been loaded yet.'}
      />
      <RunDownloadMenu runId={loaded.runId} />
    </>
  );
  const clear = <Button onClick={() => onFilter(NO_FILTER)}>Clear the filter</Button>;

  return (
    <Card title="URLs" note={formatNumber(loaded.total)} actions={actions}>
      <div className="card-toolbar">
        <SearchBox
          label="Filter URLs"
          value={filter.text}
          onChange={(text) => onFilter({ text })}
        />
        {filter.finding && (
          <FilterChip
            label={filter.finding.title}
            onRemove={() => onFilter({ finding: undefined })}
          />
        )}
        {filter.section !== undefined && (
          <FilterChip
            label={decodeEscapes(toReadableHost(filter.section))}
            onRemove={() => onFilter({ section: undefined })}
          />
        )}
        {filter.age !== undefined && (
          <FilterChip
            label={AGES[filter.age].label}
            onRemove={() => onFilter({ age: undefined })}
          />
        )}
      </div>

      {loaded.error ? (
        <Placeholder query={loaded} />
      ) : matches?.length === 0 && loaded.isComplete ? (
        <EmptyState icon={SearchX} title="No URL matches" action={clear} />
      ) : (
        // `key` resets the scroll position when the filter changes.
        <VirtualList
          key={matches && filtered.data?.key}
          label="List of URLs"
          count={matches?.length ?? loaded.total}
        >
          {(index) => <LinkRow link={shown[index]} homeUrl={homeUrl} />}
        </VirtualList>
      )}

      <div className="card-footer">
        <span className="figure" role="status">
          {describeCount(loaded, matches)}
        </span>
        {matches && matches.length > 0 && (
          <CopyButton
            variant="quiet"
            text={() => formatUrlLines(matches)}
            contentLabel={formatCount(matches.length, 'URL')}
            disabledReason={!isSettled && 'Some URLs have not been searched yet.'}
          >
            Copy matches
          </CopyButton>
        )}
      </div>
    </Card>
  );
}

function FilterChip({ label, onRemove }: { label: string; onRemove: () => void }) {
  return (
    <Button aria-label={`Remove the filter ${label}`} onClick={onRemove}>
      <span className="clipped">{label}</span>
      <X />
    </Button>
  );
}

function describeCount(
  { links, total, isComplete }: LoadedLinks,
  matches: readonly ListedLink[] | undefined,
): string {
  if (!isComplete) return `Loaded ${formatNumber(links.length)} of ${formatCount(total, 'URL')}…`;
  if (matches) return `Showing ${formatNumber(matches.length)} of ${formatCount(total, 'URL')}`;
  return total === 1 ? 'Showing the only URL' : `Showing all ${formatCount(total, 'URL')}`;
}

function formatUrlLines(links: readonly ListedLink[]): string {
  return links.map((link) => link.url).join('\n');
}
