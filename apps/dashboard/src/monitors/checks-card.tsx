import type { Monitor } from '@mapmill/contracts';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { useReturnState } from '../app/use-parent.ts';
import { usePageField } from '../app/use-search-fields.ts';
import { Card } from '../design/card.tsx';
import { Pager } from '../design/pager.tsx';
import { Placeholder } from '../design/states.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { formatDateTime } from '../text/times.ts';
import { CheckBadge, describeChangeCounts, describeCheck } from './check-summary.tsx';
import { useChecks } from './monitor-queries.ts';
import '../design/table.css';

const CHECKS_PER_PAGE = 10;

/** Lists a monitor's checks, with links to their changes and to their retained batches. */
export function ChecksCard({ monitor }: { monitor: Monitor }) {
  const { page, setPage } = usePageField();
  const query = useChecks(monitor, { page, limit: CHECKS_PER_PAGE });
  const returnState = useReturnState('Monitor');
  const listing = query.data;
  if (listing?.total === 0) return null;

  return (
    <Card title="Checks">
      {listing ? (
        <>
          <table className="table">
            <tbody>
              {listing.checks.map((check) => (
                <tr key={check.id}>
                  <td className="table-main">
                    {check.batch_id ? (
                      <Link
                        className="text-link"
                        to={PATHS.batch(check.batch_id)}
                        state={returnState}
                      >
                        {formatDateTime(check.created_at)}
                      </Link>
                    ) : (
                      formatDateTime(check.created_at)
                    )}
                    <p className="table-reason">
                      {describeChangeCounts(check) ? (
                        <Link className="text-link" to={`?check=${check.id}`}>
                          {describeCheck(check)}
                        </Link>
                      ) : (
                        describeCheck(check)
                      )}
                    </p>
                    {check.warning && (
                      <p className="table-detail">{replaceOptionNames(check.warning)}</p>
                    )}
                  </td>
                  <td className="table-number">
                    <CheckBadge check={check} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          <Pager
            listing={listing}
            onPage={(next, options) => setPage(next, { ...options, scrollToTop: false })}
          />
        </>
      ) : (
        <Placeholder query={query} />
      )}
    </Card>
  );
}
