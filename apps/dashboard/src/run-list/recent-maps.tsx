import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Card } from '../design/card.tsx';
import { TimeAgo } from '../design/time.tsx';
import { StatusBadge } from '../run-detail/status-badge.tsx';
import { formatShortUrl } from '../text/urls.ts';
import { useRunList } from './use-run-list.ts';
import '../design/table.css';

/** Lists the five most recent runs. Renders nothing if there are none. */
export function RecentMaps() {
  const { data, error } = useRunList({ limit: 5 });
  const runs = data?.runs ?? [];
  if (runs.length === 0) return null;
  return (
    <Card title="Recent maps" note={error ? 'may be out of date' : undefined}>
      <table className="table">
        <tbody>
          {runs.map((run) => (
            <tr key={run.id}>
              <td className="table-main">
                <Link className="table-title" to={PATHS.run(run.id)}>
                  {formatShortUrl(run.url)}
                </Link>
              </td>
              <td className="table-number table-detail wide-only">
                <TimeAgo time={run.created_at} />
              </td>
              <td>
                <StatusBadge run={run} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
