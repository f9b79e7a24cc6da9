import type { ChangesQuery, Monitor, MonitorCheck } from '@mapmill/contracts';
import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { LISTS_KEY, getRefreshIntervalMs } from '../api/clients.ts';
import { isNotFound } from '../api/describe-error.ts';
import { useSession } from '../session/session.ts';

const CHANGES_PER_PAGE = 200;
const RECENT_CHECK_COUNT = 60;

export type FeedFilter = Pick<ChangesQuery, 'site' | 'check_id'>;

export const getMonitorKey = (id: string) => [...LISTS_KEY, 'monitor', id];

export function isChecking(monitor: Monitor): boolean {
  return monitor.last_check?.status === 'processing';
}

export function useMonitorList(page: number) {
  const { client } = useSession();
  return useQuery({
    queryKey: [...LISTS_KEY, 'monitors', page],
    queryFn: ({ signal }) => client.monitors.list({ page, signal }),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => getRefreshIntervalMs(state.data?.monitors.some(isChecking)),
  });
}

export function useMonitor(id: string) {
  const { client } = useSession();
  return useQuery({
    queryKey: getMonitorKey(id),
    queryFn: ({ signal }) => client.monitors.get(id, { signal }),
    refetchInterval: ({ state }) =>
      !isNotFound(state.error) && getRefreshIntervalMs(state.data && isChecking(state.data)),
  });
}

/** The key includes `check`, so checks and changes are refetched only when it changes. */
function getHistoryKey(monitorId: string, check: MonitorCheck | null) {
  return ['monitor history', monitorId, check?.id, check?.status];
}

export function useChecks(monitor: Monitor, paging: { page: number; limit: number }) {
  const { client } = useSession();
  return useQuery({
    queryKey: [...getHistoryKey(monitor.id, monitor.last_check), 'checks', paging],
    queryFn: ({ signal }) => client.monitors.checks(monitor.id, { ...paging, signal }),
    placeholderData: keepPreviousData,
  });
}

export function useRecentChecks(monitor: Monitor) {
  return useChecks(monitor, { page: 1, limit: RECENT_CHECK_COUNT });
}

export function useUnconfirmedPages(
  { id, last_check: check, updated_at: updatedAt }: Monitor,
  enabled: boolean,
) {
  const { client } = useSession();
  return useQuery({
    queryKey: [...getHistoryKey(id, check), 'unconfirmed', updatedAt],
    queryFn: ({ signal }) => client.monitors.unconfirmed(id, { signal }),
    enabled,
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
}

/** Fetches the monitor's changes, newest first, and again when `latestCheck` starts or ends. */
export function useFeed(monitorId: string, latestCheck: MonitorCheck | null, filter: FeedFilter) {
  const { client } = useSession();
  return useInfiniteQuery({
    queryKey: [...getHistoryKey(monitorId, latestCheck), 'changes', filter],
    queryFn: ({ pageParam: after, signal }) =>
      client.monitors.changes(monitorId, {
        ...filter,
        after,
        order: 'newest',
        limit: CHANGES_PER_PAGE,
        signal,
      }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => (page.has_more ? page.next : undefined),
    placeholderData: keepPreviousData,
  });
}
