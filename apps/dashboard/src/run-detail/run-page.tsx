import type { Run } from '@mapmill/contracts';
import { isNotFound } from '../api/describe-error.ts';
import { NotFoundPage } from '../app/error-pages.tsx';
import { PATHS } from '../app/paths.ts';
import { useParent, type Parent } from '../app/use-parent.ts';
import { LoadingPage } from '../design/loading-page.tsx';
import { Page } from '../design/page.tsx';
import { StaleNotice } from '../design/states.tsx';
import { TimeAgo } from '../design/time.tsx';
import { formatShortUrl } from '../text/urls.ts';
import { CompletedRun } from './completed-run.tsx';
import { DetailsCard } from './details-card.tsx';
import { NoResultCard } from './no-result-card.tsx';
import { ReplacedNotice } from './replaced-notice.tsx';
import { RunActions } from './run-actions.tsx';
import { useRun } from './run-queries.ts';
import { RunStats } from './run-stats.tsx';
import { StatusBadge } from './status-badge.tsx';

export function RunPage({ id }: { id: string }) {
  const query = useRun(id);
  const run = query.data;
  const parent = useParent() ?? getDefaultParent(run);
  if (isNotFound(query.error)) return <NotFoundPage resourceName="run" />;
  if (!run) return <LoadingPage title="Run" parent={parent} query={query} />;

  const status = (
    <span role="status" aria-label="Status">
      <StatusBadge run={run} />
    </span>
  );
  return (
    <Page
      title={formatShortUrl(run.url)}
      parent={parent}
      badge={status}
      description={<Summary run={run} />}
      actions={<RunActions run={run} parent={parent} />}
    >
      <StaleNotice query={query} />
      <ReplacedNotice run={run} />

      {run.result_data ? (
        <CompletedRun run={run} result={run.result_data} />
      ) : (
        <>
          <RunStats run={run} />
          <div className="page-columns">
            <NoResultCard run={run} />
            <DetailsCard run={run} />
          </div>
        </>
      )}
    </Page>
  );
}

function getDefaultParent(run: Run | undefined): Parent {
  return run?.batch_id
    ? { label: 'Batch', to: PATHS.batch(run.batch_id) }
    : { label: 'Maps', to: PATHS.maps };
}

function Summary({ run }: { run: Run }) {
  const { search, sitemap } = run.config;
  return (
    <>
      Created <TimeAgo time={run.created_at} />
      {search !== undefined && ` · searched for “${search}”`}
      {sitemap !== undefined && ` · only ${formatShortUrl(sitemap)}`}
    </>
  );
}
