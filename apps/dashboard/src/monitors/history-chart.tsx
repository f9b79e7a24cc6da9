import { type Monitor, type MonitorCheck } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { Card } from '../design/card.tsx';
import { Placeholder } from '../design/states.tsx';
import { formatDateTime } from '../text/times.ts';
import { describeCheck } from './check-summary.tsx';
import { useRecentChecks } from './monitor-queries.ts';
import './history-chart.css';

const KINDS = ['added', 'changed', 'unlisted', 'removed'] as const;

/** Charts the latest checks: a line for the URL count, and stacked bars for the change counts. */
export function HistoryChart({ monitor }: { monitor: Monitor }) {
  const query = useRecentChecks(monitor);
  const checks = query.data?.checks
    .filter(({ status }) => status === 'completed' || status === 'failed')
    .toReversed();
  const legend = (
    <ul className="history-legend" aria-hidden>
      {KINDS.map((series) => (
        <li key={series} data-series={series}>
          {series}
        </li>
      ))}
    </ul>
  );
  return (
    <Card title="Over time" note={checks && formatCount(checks.length, 'check')} actions={legend}>
      {!checks ? (
        <Placeholder query={query} />
      ) : checks.length === 0 ? (
        <p className="card-body muted">The chart starts when the first check completes or fails.</p>
      ) : (
        <Chart checks={checks} />
      )}
    </Card>
  );
}

function Chart({ checks }: { checks: MonitorCheck[] }) {
  // A failed check has no URL count, so it has no point on the line.
  const getTotal = ({ status, total }: MonitorCheck) => (status === 'completed' ? total : null);
  const totals = checks.map(getTotal).filter((total) => total !== null);
  const maxTotal = Math.max(0, ...totals);
  const minTotal = Math.min(maxTotal, ...totals);
  const getTopPercent = (total: number) =>
    maxTotal === minTotal ? 50 : (100 * (maxTotal - total)) / (maxTotal - minTotal);
  const maxChanges = Math.max(
    1,
    ...checks.map((check) => KINDS.reduce((sum, kind) => sum + check[kind], 0)),
  );
  const points = checks.flatMap((check, index) => {
    const total = getTotal(check);
    return total === null ? [] : `${index + 0.5},${getTopPercent(total)}`;
  });
  const ends = checks.filter((_check, index) => index === 0 || index === checks.length - 1);

  return (
    <div className="card-body history-chart">
      <p className="history-scale figure" aria-hidden>
        {[...new Set([maxTotal, minTotal])].map((total) => (
          <span key={total}>{formatCount(total, 'URL')}</span>
        ))}
      </p>
      <p className="history-scale figure" aria-hidden>
        <span>{formatCount(maxChanges, 'change')}</span>
        <span>0</span>
      </p>
      <svg viewBox={`0 0 ${checks.length} 100`} preserveAspectRatio="none" aria-hidden>
        <polyline points={points.join(' ')} />
      </svg>
      <ol>
        {checks.map((check) => {
          const total = getTotal(check);
          const found = total === null ? 'Failed' : formatCount(total, 'URL');
          const label = `${formatDateTime(check.created_at)}: ${found}. ${describeCheck(check)}`;
          return (
            <li key={check.id} title={label}>
              <div className="history-point" role="img" aria-label={label}>
                <span
                  data-failed={total === null || undefined}
                  style={{ top: `${total === null ? 100 : getTopPercent(total)}%` }}
                />
              </div>
              <div className="history-bars">
                {KINDS.filter((kind) => check[kind] > 0).map((kind) => (
                  <span
                    key={kind}
                    data-series={kind}
                    style={{ height: `${(100 * check[kind]) / maxChanges}%` }}
                  />
                ))}
              </div>
            </li>
          );
        })}
      </ol>
      <p className="history-dates" aria-hidden>
        {ends.map(({ id, created_at: createdAt }) => (
          <span key={id}>{formatDateTime(createdAt)}</span>
        ))}
      </p>
    </div>
  );
}
