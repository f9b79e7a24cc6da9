import { mergeConfig, type Run, type RunConfig } from '@mapmill/contracts';
import { useMutation } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { useFailureToast } from '../api/use-failure-toast.ts';
import { PATHS } from '../app/paths.ts';
import { toFormValues, upgradeConfig } from '../options/form-values.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import type { PlaygroundState } from '../playground/playground-page.tsx';
import { useSession } from '../session/session.ts';
import { useOpenNewRun } from './run-queries.ts';

type Change = Partial<RunConfig>;

export interface Remap {
  isBusy: boolean;
  /** Starts a new run of the same URL with `change` applied to its config. */
  start: (change: Change) => void;
  /** Opens the playground with the run's options. */
  edit: () => void;
}

/**
 * Returns actions that create a new run from `run`, or undefined without the `runs:write` scope.
 * A replaced run has none either, because some actions start a run outside the batch.
 */
export function useRemap(run: Run): Remap | undefined {
  const { client, can, sendOnce } = useSession();
  const { serverLimits, defaults } = useServerLimits(run.config);
  const config = upgradeConfig(run.config, defaults);
  const navigate = useNavigate();
  const openNewRun = useOpenNewRun();

  // A retry stays in the run's batch. It cannot unset an option, and must not reduce a site to
  // one sitemap.
  const canRetryInBatch = (change: Change) =>
    run.batch_id !== null &&
    can('runs:retry') &&
    !('sitemap' in change) &&
    Object.values<unknown>(change).every((value) => value !== undefined);

  const mapMutation = useMutation({
    mutationFn: (change: Change) =>
      sendOnce(['remap', run.id, change], (options) =>
        canRetryInBatch(change)
          ? client.runs.retry(run.id, { config: change, ...options })
          : client.map(
              { url: run.url, config: mergeConfig(config, change, serverLimits) },
              options,
            ),
      ),
    onError: useFailureToast(),
  });
  if (!can('runs:write') || run.replaced_by) return undefined;

  function edit(change: Change) {
    const options = toFormValues({ ...config, ...change }, defaults);
    void navigate(PATHS.playground, { state: { url: run.url, options } satisfies PlaygroundState });
  }

  function start(change: Change) {
    // Header values are redacted, so the user must enter them again in the form.
    const hasHeaders = Object.keys(config.headers ?? {}).length > 0;
    if (hasHeaders && !canRetryInBatch(change)) edit(change);
    else mapMutation.mutate(change, { onSuccess: openNewRun });
  }

  return { isBusy: mapMutation.isPending, start, edit: () => edit({}) };
}
