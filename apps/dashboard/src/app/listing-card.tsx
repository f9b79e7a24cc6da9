import type { ComponentProps, ReactNode } from 'react';
import { Pager } from '../design/pager.tsx';
import { Placeholder, StaleNotice, type QueryState } from '../design/states.tsx';
import { usePageField } from './use-search-fields.ts';

type Listing = ComponentProps<typeof Pager>['listing'];

interface ListingCardProps<Data extends Listing> {
  query: QueryState & { data: Data | undefined };
  filters?: ReactNode;
  /** Shown when the listing has no rows. */
  empty: ReactNode;
  children: (listing: Data) => ReactNode;
}

/** A paginated, polled listing whose page number is stored in the URL. */
export function ListingCard<Data extends Listing>({
  query,
  filters,
  empty,
  children,
}: ListingCardProps<Data>) {
  const { setPage } = usePageField();

  function renderContent() {
    if (!query.data) return <Placeholder query={query} />;
    if (query.data.total === 0) return empty;
    return (
      <>
        {children(query.data)}
        <Pager listing={query.data} onPage={setPage} />
      </>
    );
  }

  return (
    <>
      <StaleNotice query={query} />
      <div className="card">
        {filters}
        {renderContent()}
      </div>
    </>
  );
}
