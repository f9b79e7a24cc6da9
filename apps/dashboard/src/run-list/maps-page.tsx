import { Plus, Waypoints } from 'lucide-react';
import { PATHS } from '../app/paths.ts';
import { LatestBatches } from '../batches/latest-batches.tsx';
import { ButtonLink } from '../design/button.tsx';
import { Page } from '../design/page.tsx';
import { EmptyState } from '../design/states.tsx';
import { useSession } from '../session/session.ts';
import { RunListing } from './run-listing.tsx';

/** Runs → Maps. */
export function MapsPage() {
  const canMap = useSession().can('runs:write');
  const newMap = canMap && (
    <ButtonLink to={PATHS.playground} variant="primary" icon={Plus}>
      New map
    </ButtonLink>
  );
  const empty = (
    <EmptyState
      icon={Waypoints}
      title="No maps yet"
      action={canMap && <ButtonLink to={PATHS.playground}>Map your first site</ButtonLink>}
    >
      Maps from the playground, the API and the SDKs all appear here.
    </EmptyState>
  );
  return (
    <Page title="Maps" description="Every map of this workspace, newest first." actions={newMap}>
      <LatestBatches />
      <RunListing empty={empty} />
    </Page>
  );
}
