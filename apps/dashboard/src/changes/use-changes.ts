import { MAX_DIFF_LINKS, type Run } from '@mapmill/contracts';
import { skipToken, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useSearchFields } from '../app/use-search-fields.ts';
import type { LoadedLinks } from '../links/use-links.ts';
import { useSession } from '../session/session.ts';

/** Above this link count, the diff is expensive for the server and is fetched only on request. */
const MAX_AUTOMATIC_LINKS = 100_000;
const MAX_CANDIDATES = 100;

export type Changes = ReturnType<typeof useChanges>;

/**
 * Compares `run` with the run in the `against` query parameter, or else with `previous_run_id`. A
 * run of a monitor's check has no default, because the monitor compared it with its baseline.
 */
export function useChanges(run: Run, { total, isComplete }: LoadedLinks) {
  const { client } = useSession();
  const { fields, update } = useSearchFields();
  const [isEnabled, setEnabled] = useState(total <= MAX_AUTOMATIC_LINKS);
  // A monitor does not compare retries.
  const batchId = run.retry_of || fields.has('against') ? null : run.batch_id;
  const checkQuery = useQuery({
    queryKey: ['check of batch', batchId],
    queryFn: async ({ signal }) =>
      batchId === null ? null : (await client.batches.get(batchId, { signal })).check,
    initialData: batchId === null ? null : undefined,
    staleTime: 'static',
  });
  const against =
    checkQuery.data === null ? (fields.get('against') ?? run.previous_run_id) : undefined;

  const previousRun = useQuery({
    queryKey: ['previous run', against],
    queryFn: against
      ? ({ signal }) => client.runs.get(against, { links: false, signal })
      : skipToken,
  });
  const query = useQuery({
    queryKey: ['diff', run.id, against],
    queryFn: ({ signal }) => client.runs.diff(run.id, { against, signal }),
    // Wait until the URL list has loaded.
    enabled: against !== undefined && isEnabled && isComplete,
    staleTime: 'static',
    gcTime: 10_000,
    structuralSharing: false,
  });
  return {
    against,
    checkQuery,
    previousRun: previousRun.data,
    query,
    isEnabled,
    isTooLarge: total > MAX_DIFF_LINKS,
    enable: () => setEnabled(true),
    compareWith: (id: string) => update({ against: id }),
  };
}

/** Fetches the completed runs of the same URL that were created before this run, newest first. */
export function usePreviousRuns({ url, created_at: createdAt }: Run): Run[] {
  const { client } = useSession();
  const { data } = useQuery({
    queryKey: ['runs of', url],
    queryFn: ({ signal }) =>
      client.runs.list({ url, status: 'completed', limit: MAX_CANDIDATES, signal }),
  });
  return data?.runs.filter((other) => other.created_at < createdAt) ?? [];
}
