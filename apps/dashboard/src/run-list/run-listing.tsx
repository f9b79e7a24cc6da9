import { MAX_BULK_RUNS } from '@mapmill/contracts';
import { useMutation } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { ListingCard } from '../app/listing-card.tsx';
import { useReturnState } from '../app/use-parent.ts';
import { usePageField } from '../app/use-search-fields.ts';
import { Button } from '../design/button.tsx';
import { EmptyState } from '../design/states.tsx';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { RunFilters } from './run-filters.tsx';
import { RunTable } from './run-table.tsx';
import { SelectionBar } from './selection-bar.tsx';
import { useRunFilter } from './use-run-filter.ts';
import { useRunList } from './use-run-list.ts';
import { toSelectedRun, useSelection, type Selection } from './use-selection.ts';
import './run-listing.css';

/**
 * Lists runs with search, filtering, pagination and selection. `empty` is shown if an unfiltered
 * list is empty.
 */
export function RunListing({ batchId, empty }: { batchId?: string; empty: ReactNode }) {
  const { client, can } = useSession();
  const { page } = usePageField();
  const { q, state, query: filterQuery, clear } = useRunFilter();
  const filter = { ...filterQuery, batch_id: batchId };
  const query = useRunList({ ...filter, page, orderBy: batchId ? 'input:asc' : undefined });
  const listing = query.data;
  const selection = useSelection(filter, listing?.runs);
  const returnState = useReturnState(batchId ? 'Batch' : 'Maps');
  const canAct = can('runs:cancel') || can('runs:retry') || can('runs:delete');

  const selectAllMutation = useMutation({
    // Uses the selection captured at click time, so that a late response cannot apply to another
    // filter.
    mutationFn: async ({ replaceIfUnchanged }: Selection) =>
      replaceIfUnchanged((await client.runs.ids(filter)).runs.map(toSelectedRun)),
    onError: useFailureToast(),
  });

  const isFiltered = q !== '' || state !== '';
  const noMatch = (
    <EmptyState
      icon={SearchX}
      title="No map matches"
      action={<Button onClick={clear}>Clear the filters</Button>}
    />
  );
  const total = listing?.total ?? 0;
  const hasMore =
    total > (listing?.runs.length ?? 0) && selection.runs.length < Math.min(total, MAX_BULK_RUNS);
  return (
    <>
      <ListingCard query={query} filters={<RunFilters />} empty={isFiltered ? noMatch : empty}>
        {({ runs }) => (
          <RunTable
            runs={runs}
            selection={canAct ? selection : undefined}
            returnState={returnState}
          />
        )}
      </ListingCard>
      {selection.runs.length > 0 && (
        <SelectionBar selection={selection}>
          {hasMore && (
            <Button
              variant="quiet"
              size="small"
              busy={selectAllMutation.isPending}
              onClick={() => selectAllMutation.mutate(selection)}
            >
              {total > MAX_BULK_RUNS
                ? `Select the newest ${formatNumber(MAX_BULK_RUNS)} that match`
                : `Select all ${formatNumber(total)} that match`}
            </Button>
          )}
        </SelectionBar>
      )}
    </>
  );
}
