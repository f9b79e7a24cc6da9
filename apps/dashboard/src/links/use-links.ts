import type { Link, LinksPage } from '@mapmill/contracts';
import { useInfiniteQuery } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import { useSession } from '../session/session.ts';

/** A small first page reduces the time to the first rendered rows. */
const FIRST_PAGE_LINKS = 1000;
/** Large enough to need few requests, and small enough to parse within about two frames. */
const PAGE_LINKS = 25_000;

/** The links of a completed run that have been fetched so far. */
export interface LoadedLinks {
  runId: string;
  links: readonly Link[];
  total: number;
  isComplete: boolean;
  error: Error | null;
  /** Resumes fetching after an error. */
  refetch: () => Promise<unknown>;
}

export function useLinks(runId: string, total: number): LoadedLinks {
  const { client } = useSession();
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ['links', runId],
    queryFn: ({ pageParam: offset, signal }) =>
      client.runs.links(runId, {
        offset,
        limit: offset === 0 ? FIRST_PAGE_LINKS : PAGE_LINKS,
        signal,
      }),
    initialPageParam: 0,
    getNextPageParam: getNextOffset,
    enabled: total > 0,
    staleTime: 'static',
    gcTime: 10_000,
    structuralSharing: false,
  });

  useEffect(() => {
    if (hasNextPage && !isFetching && !error) void fetchNextPage();
  }, [data, hasNextPage, isFetching, error, fetchNextPage]);

  const links = useMemo(
    () => new Array<Link>().concat(...(data?.pages ?? []).map((page) => page.links)),
    [data],
  );
  return { runId, links, total, isComplete: links.length >= total, error, refetch: fetchNextPage };
}

function getNextOffset({ offset, links, total }: LinksPage): number | undefined {
  const next = offset + links.length;
  return links.length > 0 && next < total ? next : undefined;
}
