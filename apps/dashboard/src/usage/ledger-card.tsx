import type { Credits, LedgerEntry } from '@mapmill/contracts';
import { Receipt } from 'lucide-react';
import type { ComponentProps } from 'react';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { useReturnState } from '../app/use-parent.ts';
import { Card } from '../design/card.tsx';
import { Pager } from '../design/pager.tsx';
import { EmptyState } from '../design/states.tsx';
import { TimeAgo } from '../design/time.tsx';
import { formatShortUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import '../design/table.css';

function getKindLabel({ kind, amount }: LedgerEntry): string {
  if (kind === 'grant') return amount < 0 ? 'Deduction' : 'Grant';
  return kind === 'charge' ? 'Charge' : 'Refund';
}

export function LedgerCard({
  credits,
  onPage,
}: { credits: Credits } & Pick<ComponentProps<typeof Pager>, 'onPage'>) {
  return (
    <Card
      title="Credit history"
      note={credits.total > 0 ? 'lists only maps that were charged to a balance' : undefined}
    >
      {credits.total === 0 ? (
        <EmptyState icon={Receipt} title="No balance to charge">
          “Credits used” counts what the maps cost, but they are not charged until the operator
          grants this workspace a balance.
        </EmptyState>
      ) : (
        <table className="table">
          <thead>
            <tr>
              <th>Kind</th>
              <th className="table-main">For</th>
              <th className="table-number column-secondary">When</th>
              <th className="table-number">Credits</th>
            </tr>
          </thead>
          <tbody>
            {credits.entries.map((entry, index) => (
              <EntryRow key={index} entry={entry} />
            ))}
          </tbody>
        </table>
      )}
      <Pager listing={credits} onPage={onPage} />
    </Card>
  );
}

function EntryRow({ entry }: { entry: LedgerEntry }) {
  const { kind, amount, run_id: runId, url, monitor, note, created_at: createdAt } = entry;
  return (
    <tr>
      <td>{getKindLabel(entry)}</td>
      <td className="table-main">
        {runId ? (
          <ResourceLink to={PATHS.run(runId)} isDeleted={entry.run_deleted}>
            {url ? formatShortUrl(url) : `Map ${runId.slice(0, 8)}`}
          </ResourceLink>
        ) : (
          note
        )}
        {monitor && (
          <p className="table-detail">
            Check of{' '}
            <ResourceLink to={PATHS.monitor(monitor.id)} isDeleted={monitor.deleted}>
              {monitor.name}
            </ResourceLink>
          </p>
        )}
        {kind === 'refund' && (
          <p className="table-detail">{note ?? 'The map failed or was cancelled.'}</p>
        )}
      </td>
      <td className="table-number column-secondary muted">
        <TimeAgo time={createdAt} />
      </td>
      <td className="table-number">
        {amount < 0 ? '−' : '+'}
        {formatNumber(Math.abs(amount))}
      </td>
    </tr>
  );
}

interface ResourceLinkProps {
  to: string;
  isDeleted: boolean;
  children: string;
}

function ResourceLink({ to, isDeleted, children }: ResourceLinkProps) {
  const returnState = useReturnState('Usage');
  if (isDeleted) return children;
  return (
    <Link className="text-link" to={to} state={returnState}>
      {children}
    </Link>
  );
}
