import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Card } from '../design/card.tsx';
import { DAY_MS } from '../text/times.ts';
import { countActiveRuns, useBatchList } from './batch-queries.ts';
import { BatchTable } from './batch-table.tsx';

const MAX_SHOWN = 3;

/**
 * Lists active batches and those created in the last 24 hours. Renders nothing if there are none.
 */
export function LatestBatches() {
  const { data, dataUpdatedAt, error } = useBatchList({});
  const batches = (data?.batches ?? [])
    .filter(
      (batch) =>
        countActiveRuns(batch) > 0 || dataUpdatedAt - Date.parse(batch.created_at) < DAY_MS,
    )
    .slice(0, MAX_SHOWN);
  if (batches.length === 0) return null;

  const all = (
    <Link className="text-link" to={PATHS.batches}>
      All batches
    </Link>
  );
  return (
    <Card title="Latest batches" note={error ? 'may be out of date' : undefined} actions={all}>
      <BatchTable batches={batches} returnLabel="Maps" />
    </Card>
  );
}
