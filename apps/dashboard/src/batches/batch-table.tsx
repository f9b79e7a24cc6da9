import { type Batch } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { useReturnState } from '../app/use-parent.ts';
import { TimeAgo } from '../design/time.tsx';
import { BatchProgress } from './batch-progress.tsx';
import '../design/table.css';
import './batch-table.css';

export function getBatchTitle(batch: Batch): string {
  return batch.name ?? `Batch of ${formatCount(batch.total, 'site')}`;
}

export function BatchTable({ batches, returnLabel }: { batches: Batch[]; returnLabel: string }) {
  const returnState = useReturnState(returnLabel);
  return (
    <table className="table" aria-label="Batches">
      <tbody>
        {batches.map((batch) => (
          <tr key={batch.id}>
            <td className="batch-name">
              <Link className="table-title" to={PATHS.batch(batch.id)} state={returnState}>
                {getBatchTitle(batch)}
              </Link>
              <p className="table-detail">
                {batch.name && `${formatCount(batch.total, 'site')} · `}
                <TimeAgo time={batch.created_at} />
              </p>
            </td>
            <td>
              <BatchProgress batch={batch} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
