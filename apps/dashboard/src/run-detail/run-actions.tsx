import { isFinal, type Run } from '@mapmill/contracts';
import { useMutation } from '@tanstack/react-query';
import { RotateCw, SlidersHorizontal } from 'lucide-react';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { DeleteButton } from '../app/delete-button.tsx';
import type { Parent } from '../app/use-parent.ts';
import { Button } from '../design/button.tsx';
import { MonitorButton } from '../monitors/monitor-button.tsx';
import { useSession } from '../session/session.ts';
import { formatShortUrl } from '../text/urls.ts';
import { getRunKey, useOpenNewRun } from './run-queries.ts';
import { useRemap } from './use-remap.ts';

/**
 * The buttons keep their positions in every run status, so that a status change cannot cause a
 * misclick. The Cancel button is in `NoResultCard`.
 */
export function RunActions({ run, parent }: { run: Run; parent: Parent }) {
  const { client, can, sendOnce } = useSession();
  const remap = useRemap(run);
  const openNewRun = useOpenNewRun();
  const disabledReason = !isFinal(run.status) && 'Wait for the map to end, or cancel it first.';
  const retryMutation = useMutation({
    mutationFn: () => sendOnce(['retry', run.id], (options) => client.runs.retry(run.id, options)),
    onError: useFailureToast(),
  });

  return (
    <>
      <MonitorButton label="Monitor this site" source={{ run: run.id }} />
      {remap && (
        <Button icon={SlidersHorizontal} onClick={remap.edit}>
          Edit options
        </Button>
      )}
      {can('runs:retry') && (
        <Button
          icon={RotateCw}
          disabledReason={disabledReason}
          busy={retryMutation.isPending}
          onClick={() => retryMutation.mutate(undefined, { onSuccess: openNewRun })}
        >
          Retry
        </Button>
      )}
      <DeleteButton
        resourceName="map"
        disabledReason={disabledReason}
        parent={parent}
        queryKey={getRunKey(run.id)}
        onDelete={() => client.runs.delete(run.id)}
      >
        The map of {formatShortUrl(run.url)} and its URLs are deleted.
        {run.batch_id &&
          run.retry_of &&
          !run.replaced_by &&
          ' The batch returns to the site’s previous map.'}
      </DeleteButton>
    </>
  );
}
