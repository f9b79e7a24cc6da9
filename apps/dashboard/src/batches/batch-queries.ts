import type { Batch, PageQuery } from '@mapmill/contracts';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { LISTS_KEY, getRefreshIntervalMs } from '../api/clients.ts';
import { isNotFound } from '../api/describe-error.ts';
import { useSession } from '../session/session.ts';

export const getBatchKey = (id: string) => [...LISTS_KEY, 'batch', id];

/** Counts the batch's pending and processing runs. */
export function countActiveRuns({ counts }: Batch): number {
  return counts.pending + counts.processing;
}

const isActive = (batch: Batch) => countActiveRuns(batch) > 0;

export function useBatchList(query: Partial<PageQuery>) {
  const { client } = useSession();
  return useQuery({
    queryKey: [...LISTS_KEY, 'batches', query],
    queryFn: ({ signal }) => client.batches.list({ ...query, signal }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => getRefreshIntervalMs(state.data?.batches.some(isActive)),
  });
}

export function useBatch(id: string) {
  const { client } = useSession();
  return useQuery({
    queryKey: getBatchKey(id),
    queryFn: ({ signal }) => client.batches.get(id, { signal }),
    refetchInterval: ({ state }) =>
      !isNotFound(state.error) && getRefreshIntervalMs(state.data && isActive(state.data)),
  });
}
