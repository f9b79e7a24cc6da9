import { type Batch } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Ban, Layers } from 'lucide-react';
import { useState } from 'react';
import { LISTS_KEY } from '../api/clients.ts';
import { isNotFound } from '../api/describe-error.ts';
import { DeleteButton } from '../app/delete-button.tsx';
import { NotFoundPage } from '../app/error-pages.tsx';
import { PATHS } from '../app/paths.ts';
import { useParent, type Parent } from '../app/use-parent.ts';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { ConfirmDialog } from '../design/dialog.tsx';
import { DownloadMenu } from '../design/download-menu.tsx';
import { LoadingPage } from '../design/loading-page.tsx';
import { Notice } from '../design/notice.tsx';
import { Page } from '../design/page.tsx';
import { EmptyState } from '../design/states.tsx';
import { TimeAgo } from '../design/time.tsx';
import { MonitorButton } from '../monitors/monitor-button.tsx';
import { RunListing } from '../run-list/run-listing.tsx';
import { useRunFilter } from '../run-list/use-run-filter.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { BatchProgress } from './batch-progress.tsx';
import { countActiveRuns, getBatchKey, useBatch } from './batch-queries.ts';
import { getBatchTitle } from './batch-table.tsx';
import { RetryBatch } from './retry-batch.tsx';

const FORMATS = [
  { format: 'csv', label: 'CSV', hint: 'Every URL with its site, for a spreadsheet' },
  { format: 'ndjson', label: 'NDJSON', hint: 'One JSON object per line' },
  { format: 'txt', label: 'Text', hint: 'One URL per line' },
];

export function BatchPage({ id }: { id: string }) {
  const { can } = useSession();
  const filter = useRunFilter();
  const query = useBatch(id);
  const batch = query.data;
  const parent = useParent() ?? getDefaultParent(batch);
  if (isNotFound(query.error)) return <NotFoundPage resourceName="batch" />;
  if (!batch) return <LoadingPage title="Batch" parent={parent} query={query} />;

  const active = countActiveRuns(batch);
  const description = (
    <>
      Created <TimeAgo time={batch.created_at} /> · <code>{batch.id}</code>
    </>
  );
  return (
    <Page
      title={getBatchTitle(batch)}
      parent={parent}
      description={description}
      actions={<BatchActions batch={batch} parent={parent} />}
    >
      <Card
        title="Progress"
        note={`${formatNumber(batch.total - active)} of ${formatNumber(batch.total)} ended`}
        actions={can('runs:cancel') && <CancelBatch batch={batch} />}
      >
        <div className="card-body">
          <BatchProgress batch={batch} choice={filter} />
        </div>
      </Card>
      {batch.unused_retries > 0 && (
        <Notice tone="warning">
          {formatCount(batch.unused_retries, 'site keeps its', 'sites keep their')} previous result,
          because the retry failed, was cancelled or found fewer URLs. The retries are listed under
          Maps.
        </Notice>
      )}
      <RunListing
        batchId={id}
        empty={<EmptyState icon={Layers} title="This batch has no maps left" />}
      />
    </Page>
  );
}

function getDefaultParent(batch: Batch | undefined): Parent {
  return batch?.check
    ? { label: 'Monitor', to: PATHS.monitor(batch.check.monitor_id) }
    : { label: 'Batches', to: PATHS.batches };
}

function BatchActions({ batch, parent }: { batch: Batch; parent: Parent }) {
  const { client, can } = useSession();
  const isActive = countActiveRuns(batch) > 0;
  const formats = FORMATS.map((format) =>
    isActive ? { ...format, hint: 'Only the sites that have a result so far' } : format,
  );
  return (
    <>
      <DownloadMenu
        path={`/batches/${batch.id}/export`}
        formats={formats}
        verify={() => client.batches.get(batch.id)}
      />
      {!batch.check && <MonitorButton label="Monitor these sites" source={{ batch: batch.id }} />}
      {can('runs:retry') && <RetryBatch batch={batch} />}
      <DeleteButton
        resourceName="batch"
        disabledReason={isActive && 'Wait for the batch to end, or cancel it first.'}
        parent={parent}
        queryKey={getBatchKey(batch.id)}
        onDelete={() => client.batches.delete(batch.id)}
      >
        Its {formatCount(batch.total, 'map')} and all their URLs are deleted.
      </DeleteButton>
    </>
  );
}

function CancelBatch({ batch }: { batch: Batch }) {
  const { client } = useSession();
  const queries = useQueryClient();
  const [isConfirming, setConfirming] = useState(false);
  const cancelMutation = useMutation({
    mutationFn: () => client.batches.cancel(batch.id),
    async onSuccess() {
      await queries.invalidateQueries({ queryKey: LISTS_KEY });
      setConfirming(false);
    },
  });

  return (
    <>
      {countActiveRuns(batch) > 0 && (
        <Button size="small" icon={Ban} onClick={() => setConfirming(true)}>
          Cancel batch
        </Button>
      )}
      {isConfirming && (
        <ConfirmDialog
          title="Cancel the rest of this batch?"
          submitLabel="Cancel batch"
          busy={cancelMutation.isPending}
          error={cancelMutation.error}
          onSubmit={cancelMutation.mutate}
          onClose={() => setConfirming(false)}
        >
          Maps that have not ended stop and are refunded. Completed maps are kept.
        </ConfirmDialog>
      )}
    </>
  );
}
