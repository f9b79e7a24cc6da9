import type { ListRunsQuery } from '@mapmill/contracts';
import { useQuery } from '@tanstack/react-query';
import { getRefreshIntervalMs, LISTS_KEY } from '../api/clients.ts';
import { useSession } from '../session/session.ts';

/**
 * Polls for the runs in `activeIds` that have ended. All of them must match `q` and `batch_id`.
 * An ended run never becomes active again, so a cached result stays valid for any `activeIds`.
 */
export function useEndedRunIds(
  activeIds: readonly string[],
  { q, batch_id }: Pick<ListRunsQuery, 'q' | 'batch_id'>,
): ReadonlySet<string> {
  const { client } = useSession();
  const { data } = useQuery({
    queryKey: [...LISTS_KEY, 'ended runs', q, batch_id],
    async queryFn({ signal }) {
      const endedIds = new Set(activeIds);
      // Sequential and in this order, so that a run that starts meanwhile is in one of the responses.
      for (const status of ['pending', 'processing'] as const) {
        const { runs, total } = await client.runs.ids({ q, batch_id, status, signal });
        // Absence from a truncated response does not prove that a run has ended.
        if (total > runs.length) return new Set<string>();
        for (const { id } of runs) endedIds.delete(id);
      }
      return endedIds;
    },
    enabled: activeIds.length > 0,
    refetchInterval: ({ state }) =>
      activeIds.some((id) => !state.data?.has(id)) && getRefreshIntervalMs(true),
  });
  return data ?? new Set();
}
