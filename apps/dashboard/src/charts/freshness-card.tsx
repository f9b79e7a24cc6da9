import { formatCount } from '@mapmill/text';
import { Card } from '../design/card.tsx';
import { Skeleton } from '../design/states.tsx';
import { isFiltering } from '../links/search.ts';
import { useMatches, type LinkView } from '../links/use-matches.ts';
import { formatCompact } from '../text/numbers.ts';
import { AGE_ORDER, AGES, countAges, type Age } from './freshness.ts';
import './freshness-card.css';

/**
 * A histogram of the ages of the URLs that match the other filters. Clicking a bar filters by that
 * age.
 */
export function FreshnessCard({ view }: { view: LinkView }) {
  const { loaded, mappedAt } = view;
  const filter = { ...view.filter, age: undefined };
  const { data: counts } = useMatches(
    { ...view, filter },
    { key: ['ages'], enabled: loaded.isComplete },
    (links, signal) => countAges(links, mappedAt, signal),
  );
  return (
    <Card title="Freshness" note={isFiltering(filter) ? 'of the matches' : 'age of lastmod'}>
      {!counts ? (
        <Skeleton lines={3} />
      ) : counts.get('undated') === loaded.total ? (
        <p className="card-body muted">None of these URLs has a lastmod date.</p>
      ) : (
        <Columns counts={counts} view={view} />
      )}
    </Card>
  );
}

function Columns({ counts, view }: { counts: Map<Age, number>; view: LinkView }) {
  const selectedAge = view.filter.age;
  const maxCount = Math.max(1, ...counts.values());
  const ages = AGE_ORDER.filter((age) => age !== 'future' || counts.has(age));
  return (
    <div className="freshness">
      {ages.map((age) => {
        const count = counts.get(age) ?? 0;
        const label = `${AGES[age].label}: ${formatCount(count, 'URL')}`;
        return (
          <button
            key={age}
            type="button"
            data-age={age}
            title={label}
            aria-pressed={age === selectedAge}
            disabled={count === 0 && age !== selectedAge}
            onClick={() => view.onFilter({ age: age === selectedAge ? undefined : age })}
          >
            <span className="figure">{formatCompact(count)}</span>
            <span
              className="freshness-column"
              style={{ height: `${(count / maxCount) * 4.5}rem` }}
            />
            <span className="muted">{AGES[age].axis}</span>
          </button>
        );
      })}
    </div>
  );
}
