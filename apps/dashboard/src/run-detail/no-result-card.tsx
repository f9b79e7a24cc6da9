import { isFinal, type MapProgress, type Run } from '@mapmill/contracts';
import { formatCount, formatCrawlRate } from '@mapmill/text';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Ban, CircleAlert, Clock, Radar, Square } from 'lucide-react';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { EmptyState } from '../design/states.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { FAILURE_TITLES } from '../advice/advice.ts';
import { getRunKey } from './run-queries.ts';
import './no-result-card.css';

/** Replaces the URL list for a run that is active, failed or cancelled. */
export function NoResultCard({ run }: { run: Run }) {
  const { can } = useSession();
  return (
    <Card
      title="URLs"
      actions={
        !isFinal(run.status) &&
        can('runs:cancel') && (
          <>
            {(run.config.checkPages || ['auto', 'always'].includes(run.config.followLinks)) && (
              <StopButton run={run} />
            )}
            <CancelButton runId={run.id} />
          </>
        )
      }
    >
      <Explanation run={run} />
    </Card>
  );
}

function StopButton({ run }: { run: Run }) {
  const { client } = useSession();
  const queries = useQueryClient();
  const stopMutation = useMutation({
    mutationFn: () => client.runs.stop(run.id),
    onSettled: () => queries.invalidateQueries({ queryKey: getRunKey(run.id) }),
    onError: useFailureToast(),
  });
  return (
    <Button
      size="small"
      icon={Square}
      title="End the crawl, and keep the URLs that it has found"
      busy={stopMutation.isPending || run.stop_requested}
      onClick={() => stopMutation.mutate()}
    >
      Stop
    </Button>
  );
}

function CancelButton({ runId }: { runId: string }) {
  const { client } = useSession();
  const queries = useQueryClient();
  const cancelMutation = useMutation({
    mutationFn: () => client.runs.cancel(runId),
    onSettled: () => queries.invalidateQueries({ queryKey: getRunKey(runId) }),
    onError: useFailureToast(),
  });
  return (
    <Button
      size="small"
      icon={Ban}
      busy={cancelMutation.isPending}
      onClick={() => cancelMutation.mutate()}
    >
      Cancel
    </Button>
  );
}

function Explanation({ run }: { run: Run }) {
  switch (run.status) {
    case 'pending':
      return (
        <EmptyState icon={Clock} title="Waiting for a worker">
          {run.progress.pages_read
            ? `The crawl has read ${formatCount(run.progress.pages_read, 'page')}, and continues`
            : 'The map starts'}{' '}
          as soon as one is free. You can leave this page.
        </EmptyState>
      );
    case 'processing':
      return <Progress progress={run.progress} />;
    case 'cancelled':
      return (
        <EmptyState icon={Ban} title="This map was cancelled">
          It kept no URLs and cost nothing.
        </EmptyState>
      );
    default:
      return (
        <EmptyState
          icon={CircleAlert}
          tone="danger"
          title={FAILURE_TITLES[run.error_code ?? 'INTERNAL_ERROR']}
        >
          {replaceOptionNames(run.last_error ?? '')}
        </EmptyState>
      );
  }
}

function Progress({ progress }: { progress: MapProgress }) {
  const { pages_read: pagesRead = 0, pages_queued: queuedCount = 0 } = progress;
  const pagesFound = pagesRead + queuedCount;
  const rate = formatCrawlRate(progress);
  const { label, read, found, title } =
    pagesFound > 0
      ? {
          label: 'Pages read',
          read: pagesRead,
          found: pagesFound,
          title: `Read ${formatNumber(pagesRead)} of the ${formatCount(pagesFound, 'page')} found so far`,
        }
      : {
          label: 'Sitemaps read',
          read: progress.sitemaps_read,
          found: progress.sitemaps_found,
          title: 'Reading the site',
        };
  const bar = (
    <progress
      className="run-progress"
      aria-label={label}
      max={found || 1}
      value={found > read ? read : undefined}
    />
  );
  return (
    <EmptyState icon={Radar} tone="accent" title={title} action={bar}>
      {queuedCount > 0 && `${formatNumber(queuedCount)} queued${rate && `, ${rate}`}. `}
      The URLs appear here when the map ends. You can leave this page.
    </EmptyState>
  );
}
