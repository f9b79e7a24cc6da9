import { formatCount } from '@mapmill/text';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Ban, RotateCw, Trash } from 'lucide-react';
import pLimit from 'p-limit';
import { LISTS_KEY } from '../api/clients.ts';
import { describeError } from '../api/describe-error.ts';
import { useToast } from '../design/toasts.tsx';
import type { ExplicitOptions } from '../options/read-options.ts';
import type { RunAction } from './bulk-actions.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import type { SelectedRun } from './use-selection.ts';

const CONCURRENT_RETRIES = 4;

export const ACTIONS = {
  cancel: { label: 'Cancel', done: 'Cancelled', icon: Ban, effect: 'They stop and are refunded.' },
  retry: {
    label: 'Retry',
    done: 'Retried',
    icon: RotateCw,
    effect: 'Each is mapped and charged again.',
  },
  delete: {
    label: 'Delete',
    done: 'Deleted',
    icon: Trash,
    effect: 'The URLs are deleted too. This cannot be undone.',
  },
};

/** An action and a snapshot of the runs that it applies to. */
export interface BulkRequest {
  action: RunAction;
  runs: SelectedRun[];
  /** Options that a retry overrides. */
  config?: ExplicitOptions;
}

interface BulkOutcome {
  count: number;
  /** The runs for which the action failed. */
  failed: SelectedRun[];
  error?: Error | undefined;
}

/** Returns a mutation that applies an action to several runs and reports the result in a toast. */
export function useBulkAction() {
  const { client, sendOnce } = useSession();
  const queries = useQueryClient();
  const showToast = useToast();

  async function retryEach({ runs, config }: BulkRequest): Promise<BulkOutcome> {
    const errors = await pLimit(CONCURRENT_RETRIES).map(runs, ({ id }) =>
      sendOnce(['retry', id, config], (options) =>
        client.runs.retry(id, { config, ...options }),
      ).then(
        () => undefined,
        (error: Error) => error,
      ),
    );
    const failed = runs.filter((_run, index) => errors[index]);
    return { count: runs.length - failed.length, failed, error: errors.find(Boolean) };
  }

  function performAction(request: BulkRequest): Promise<BulkOutcome> {
    const { action, runs } = request;
    if (action === 'retry') return retryEach(request);
    const ids = runs.map(({ id }) => id);
    return (action === 'cancel' ? client.runs.cancelMany(ids) : client.runs.deleteMany(ids)).then(
      ({ count }) => ({ count, failed: [] }),
      (error: Error) => ({ count: 0, failed: runs, error }),
    );
  }

  return useMutation({
    mutationFn: performAction,
    async onSuccess({ count, error }, { action, runs }) {
      await queries.invalidateQueries({ queryKey: LISTS_KEY });
      const { done } = ACTIONS[action];
      const all = formatCount(runs.length, 'map');
      const reason = error ? describeError(error) : 'The others had already ended or been deleted.';
      showToast({
        tone: error ? 'danger' : 'success',
        message:
          count === runs.length
            ? `${done} ${all}.`
            : `${done} ${formatNumber(count)} of ${all}. ${reason}`,
      });
    },
  });
}
