import {
  getRunDefaults,
  isCrawl,
  mergeConfig,
  RUN_OUTCOMES,
  type Batch,
  type RunOutcome,
} from '@mapmill/contracts';
import { FOLLOW_LINKS } from '@mapmill/results/advice';
import { formatCount } from '@mapmill/text';
import { queryOptions, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import { LISTS_KEY } from '../api/clients.ts';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { Button } from '../design/button.tsx';
import { Dialog } from '../design/dialog.tsx';
import { Checkbox, FieldError } from '../design/field.tsx';
import { Notice } from '../design/notice.tsx';
import { useToast } from '../design/toasts.tsx';
import { FormContext, NumberOption } from '../options/option-fields.tsx';
import { useOptionsForm } from '../options/use-options-form.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { STATES } from '../run-detail/status-badge.tsx';
import { useBulkAction } from '../run-list/use-bulk-action.ts';
import { useRunFilter } from '../run-list/use-run-filter.ts';
import { toSelectedRun } from '../run-list/use-selection.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import { countActiveRuns } from './batch-queries.ts';

const HINTS: Record<RunOutcome, string> = {
  ok: 'Already complete.',
  partial: 'Probably have more pages. Following links finds them.',
  truncated: 'Stopped by a limit, a deadline or an error.',
  empty: 'Responded, but no URL was found.',
  failed: 'Could not be mapped.',
  cancelled: 'Stopped before they ended.',
};

/** Excludes `ok` and `partial`, which a retry with the same options would reproduce. */
const DEFAULT_OUTCOMES: RunOutcome[] = ['truncated', 'empty', 'failed', 'cancelled'];

/** The runs of a batch that match the search `q`, counted by outcome when the dialog opened. */
interface RetryScope {
  batchId: string;
  q: string | undefined;
  counts: Batch['outcomes'];
}

/** Disabled while the batch is active, because the counts in the dialog would become stale. */
export function RetryBatch({ batch }: { batch: Batch }) {
  const { client } = useSession();
  const { q } = useRunFilter().query;
  const scopeMutation = useMutation({
    async mutationFn(): Promise<RetryScope> {
      const counts = { ...batch.outcomes };
      for (const outcome of RUN_OUTCOMES) {
        if (q === undefined || counts[outcome] === 0) continue;
        counts[outcome] = (
          await client.runs.list({ batch_id: batch.id, q, outcome, limit: 1 })
        ).total;
      }
      return { batchId: batch.id, q, counts };
    },
    onError: useFailureToast(),
  });
  return (
    <>
      <Button
        icon={RotateCw}
        disabledReason={
          batch.total === 0
            ? 'This batch has no maps.'
            : countActiveRuns(batch) > 0 && 'Wait for the batch to end, or cancel it first.'
        }
        busy={scopeMutation.isPending}
        onClick={() => scopeMutation.mutate()}
      >
        Retry sites
      </Button>
      {scopeMutation.data && (
        <RetryDialog scope={scopeMutation.data} onClose={scopeMutation.reset} />
      )}
    </>
  );
}

function RetryDialog({ scope, onClose }: { scope: RetryScope; onClose: () => void }) {
  const { batchId, q, counts } = scope;
  const { client, sendOnce } = useSession();
  const { serverLimits, defaults } = useServerLimits();
  const queries = useQueryClient();
  const showToast = useToast();
  const filter = useRunFilter();
  const present = RUN_OUTCOMES.filter((outcome) => counts[outcome] > 0);
  const filtered = present.filter((outcome) => outcome === filter.state);
  const [outcomes, setOutcomes] = useState(
    filtered.length > 0
      ? filtered
      : present.filter((outcome) => DEFAULT_OUTCOMES.includes(outcome)),
  );
  const [followsLinks, setFollowsLinks] = useState(false);
  const count = outcomes.reduce((sum, outcome) => sum + counts[outcome], 0);

  const runsQuery = queryOptions({
    queryKey: ['runs to retry', batchId, q, outcomes],
    async queryFn({ signal }) {
      const runsByOutcome = await Promise.all(
        outcomes.map((outcome) =>
          Array.fromAsync(client.batches.runs(batchId, { q, outcome, signal })),
        ),
      );
      return runsByOutcome.flat();
    },
    staleTime: 'static',
    gcTime: 0,
  });
  // A retry inherits the config of its run, which differs from `batch.config` after a previous retry.
  const configs = useQuery(runsQuery).data?.map(({ config }) => ({ ...defaults, ...config })) ?? [];
  const allFollowLinks =
    configs.length > 0 && configs.every(({ followLinks }) => followLinks === 'always');

  const crawlOptions = followsLinks && !allFollowLinks ? FOLLOW_LINKS : {};
  const newConfigs = configs.map((config) => ({
    ...defaults,
    ...(followsLinks && getRunDefaults({ ...defaults, ...FOLLOW_LINKS }, serverLimits)),
    ...mergeConfig(config, crawlOptions, serverLimits),
  }));
  const allCrawl = newConfigs.length > 0 && newConfigs.every(isCrawl);
  const form = useOptionsForm(undefined, { isCrawl: allCrawl });

  const bulkMutation = useBulkAction();
  const retryMutation = useMutation({
    async mutationFn() {
      const config = { ...form.config, ...crawlOptions };
      // `POST /batches/{id}/retry` selects runs by outcome only, so search results are retried by id.
      if (q !== undefined) {
        const runs = (await queries.fetchQuery(runsQuery)).map(toSelectedRun);
        await bulkMutation.mutateAsync({ action: 'retry', runs, config });
        return;
      }
      const request = { outcomes, config };
      const { run_ids: runIds } = await sendOnce(['retry batch', batchId, request], (options) =>
        client.batches.retry(batchId, request, options),
      );
      await queries.invalidateQueries({ queryKey: LISTS_KEY });
      showToast({ tone: 'success', message: `Retrying ${formatCount(runIds.length, 'site')}.` });
    },
    onSuccess: onClose,
    onError: form.fail,
  });

  const toggleOutcome = (toggled: RunOutcome, isOn: boolean) =>
    setOutcomes(
      present.filter((outcome) => (outcome === toggled ? isOn : outcomes.includes(outcome))),
    );

  return (
    <Dialog
      title="Retry sites"
      submitLabel={`Retry ${formatCount(count, 'site')}`}
      busy={retryMutation.isPending}
      error={form.otherError}
      onSubmit={() => (count > 0 && form.isValid ? retryMutation.mutate() : form.fail())}
      onClose={onClose}
    >
      <p className="muted">
        Each new map replaces the previous one in this batch, and is charged as a map.
      </p>
      {q !== undefined && (
        <Notice tone="neutral">
          {present.length > 0
            ? `Only the sites that match the search “${q}” are retried.`
            : `No site matches the search “${q}”.`}
        </Notice>
      )}
      <div className="stack" role="group" aria-label="Outcomes">
        {present.map((outcome) => (
          <Checkbox
            key={outcome}
            label={`${STATES[outcome].label} · ${formatNumber(counts[outcome])}`}
            hint={HINTS[outcome]}
            checked={outcomes.includes(outcome)}
            onChange={({ target }) => toggleOutcome(outcome, target.checked)}
          />
        ))}
        {form.failedSubmits > 0 && count === 0 && (
          <FieldError message="Choose at least one outcome." />
        )}
      </div>
      <hr />
      <FormContext value={form}>
        <div className="field-grid">
          <NumberOption
            name="limit"
            defaultValue={newConfigs.map(({ limit }) => limit)}
            max={serverLimits.maxLimit}
          />
          <NumberOption
            name="timeout"
            defaultValue={newConfigs.map(({ timeout }) => timeout)}
            max={allCrawl ? serverLimits.maxCrawlTimeoutMs : serverLimits.maxTimeoutMs}
          />
        </div>
      </FormContext>
      {!allFollowLinks && (
        <Checkbox
          label="Follow links"
          hint="Slower. Also finds pages that no sitemap lists."
          checked={followsLinks}
          onChange={({ target }) => setFollowsLinks(target.checked)}
        />
      )}
    </Dialog>
  );
}
