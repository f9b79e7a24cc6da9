import { listSections, type Section } from '@mapmill/results/sections';
import { Card } from '../design/card.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { Skeleton } from '../design/states.tsx';
import { isFiltering } from '../links/search.ts';
import { useMatches, type LinkView } from '../links/use-matches.ts';
import { decodeEscapes, toReadableHost } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { TreeItem } from '../design/tree-item.tsx';
import { forEachInSlices } from '../links/time-slicing.ts';
import './sections-card.css';

/** A section without siblings is expanded automatically, down to this depth. */
const MAX_AUTO_OPEN_DEPTH = 4;

const getDepth = ({ path }: Section) => path.split('/').length - 1;

/**
 * A tree of the hosts and path prefixes of the URLs that match the other filters. Clicking one
 * filters by it.
 */
export function SectionsCard({ view }: { view: LinkView }) {
  const isFiltered = isFiltering({ ...view.filter, section: undefined });
  return (
    <Card title="Sections" note={isFiltered ? 'of the matches' : undefined}>
      <div className="tree sections">
        <SectionList view={view} />
      </div>
    </Card>
  );
}

function SectionList({ view, parent }: { view: LinkView; parent?: Section }) {
  const { data } = useMatches(
    { ...view, filter: { ...view.filter, section: undefined } },
    { key: ['sections', parent?.path], enabled: view.loaded.isComplete },
    async (links, signal) => ({
      total: links.length,
      sections: await listSections(links, parent?.path, (items, visit) =>
        forEachInSlices(items, visit, signal),
      ),
    }),
  );
  if (!data) return <Skeleton lines={parent ? 1 : 5} />;

  const { total, sections } = data;
  const inSections = sections.reduce((sum, section) => sum + section.count, 0);
  const otherCount = (parent?.count ?? inSections) - inSections;
  return (
    <ul>
      <ShowMore items={sections} first={8}>
        {(section, index) => {
          const name = parent ? `/${decodeEscapes(section.name)}` : toReadableHost(section.name);
          const isSelected = section.path === view.filter.section;
          const row = (
            <button
              type="button"
              className="section"
              aria-pressed={isSelected}
              onClick={() => view.onFilter({ section: isSelected ? undefined : section.path })}
            >
              <Share name={name} count={section.count} total={total} />
            </button>
          );
          return (
            <TreeItem
              key={section.path}
              name={name}
              row={row}
              startsOpen={
                parent
                  ? sections.length === 1 && getDepth(section) <= MAX_AUTO_OPEN_DEPTH
                  : index === 0
              }
            >
              {section.hasSubsections && <SectionList parent={section} view={view} />}
            </TreeItem>
          );
        }}
      </ShowMore>
      {otherCount > 0 && (
        <TreeItem
          name="Other pages"
          startsOpen={false}
          row={
            <span className="section muted">
              <Share name="Other pages" count={otherCount} total={total} />
            </span>
          }
        />
      )}
    </ul>
  );
}

function Share({ name, count, total }: { name: string; count: number; total: number }) {
  return (
    <>
      <span className="clipped" title={name}>
        {name}
      </span>{' '}
      <span className="figure muted">{formatNumber(count)}</span>
      <span className="section-share">
        <span style={{ width: `${(100 * count) / total}%` }} />
      </span>
    </>
  );
}
