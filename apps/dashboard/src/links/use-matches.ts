import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { filterLinks, type LinkFilter, type ListedLink } from './search.ts';
import type { LoadedLinks } from './use-links.ts';

/** A run's links and their filter, shared by the list and the charts. */
export interface LinkView {
  loaded: LoadedLinks;
  mappedAt: number;
  filter: LinkFilter;
  /** Merges `change` into the filter. */
  onFilter: (change: Partial<LinkFilter>) => void;
}

export function getFilterKey({ text, section, age, finding }: LinkFilter): string {
  return JSON.stringify([text, section, age, finding?.kind]);
}

/**
 * Applies `derive` to the links that match the filter. When the filter changes, the computation in
 * progress is aborted and the previous result is kept until the next one is ready.
 */
export function useMatches<Result>(
  { loaded: { runId, links }, mappedAt, filter }: LinkView,
  { key, enabled }: { key: unknown[]; enabled: boolean },
  derive: (matches: readonly ListedLink[], signal: AbortSignal) => Result | Promise<Result>,
) {
  return useQuery<Result>({
    queryKey: ['matches', runId, links.length, getFilterKey(filter), ...key],
    queryFn: async ({ signal }) =>
      derive(await filterLinks(links, filter, mappedAt, signal), signal),
    enabled,
    placeholderData: keepPreviousData,
    staleTime: 'static',
    gcTime: 0,
    structuralSharing: false,
  });
}
