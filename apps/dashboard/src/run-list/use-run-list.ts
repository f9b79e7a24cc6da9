import { isFinal, type ListRunsQuery } from '@mapmill/contracts';
import { hashKey, useQuery } from '@tanstack/react-query';
import { LISTS_KEY, getRefreshIntervalMs } from '../api/clients.ts';
import { useSession } from '../session/session.ts';

export function useRunList({ page, ...filter }: ListRunsQuery) {
  const { client } = useSession();
  const filterKey = hashKey([filter]);
  return useQuery({
    queryKey: [...LISTS_KEY, 'runs', filterKey, page],
    queryFn: ({ signal }) => client.runs.list({ ...filter, page, signal }),
    // Keep the previous rows while another page loads, but not when the filter has changed.
    placeholderData: (rows, previous) =>
      previous?.queryKey.includes(filterKey) ? rows : undefined,
    refetchInterval: ({ state }) =>
      getRefreshIntervalMs(state.data?.runs.some((run) => !isFinal(run.status))),
  });
}
