import { Layers, Plus } from 'lucide-react';
import { ListingCard } from '../app/listing-card.tsx';
import { PATHS } from '../app/paths.ts';
import { usePageField } from '../app/use-search-fields.ts';
import { ButtonLink } from '../design/button.tsx';
import { Page } from '../design/page.tsx';
import { EmptyState } from '../design/states.tsx';
import { useSession } from '../session/session.ts';
import { useBatchList } from './batch-queries.ts';
import { BatchTable } from './batch-table.tsx';

export function BatchesPage() {
  const { can } = useSession();
  const { page } = usePageField();
  const query = useBatchList({ page });

  const create = can('runs:write') && (
    <ButtonLink to={PATHS.newBatch} variant="primary" icon={Plus}>
      New batch
    </ButtonLink>
  );
  const empty = (
    <EmptyState icon={Layers} title="No batches yet">
      Start one here, through the API, or with <code>mapmill batch</code>.
    </EmptyState>
  );
  return (
    <Page
      title="Batches"
      description="Many sites mapped at once, with the same options."
      actions={create}
    >
      <ListingCard query={query} empty={empty}>
        {({ batches }) => <BatchTable batches={batches} returnLabel="Batches" />}
      </ListingCard>
    </Page>
  );
}
