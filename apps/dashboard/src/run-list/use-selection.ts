import { isFinal, type ListRunsQuery, type Run } from '@mapmill/contracts';
import { useEffect, useEffectEvent, useState } from 'react';
import { useToast } from '../design/toasts.tsx';
import { useEndedRunIds } from './use-ended-run-ids.ts';

export interface SelectedRun {
  id: string;
  hasEnded: boolean;
  /** Undefined for a run selected with "Select all that match", unless its page is displayed. */
  url?: string | undefined;
}

export function toSelectedRun({
  id,
  status,
  url,
}: Pick<Run, 'id' | 'status'> & { url?: string }): SelectedRun {
  return { id, hasEnded: isFinal(status), url };
}

export interface Selection {
  runs: SelectedRun[];
  /** Number of selected runs that are not on the current page. */
  offPageCount: number;
  has: (id: string) => boolean;
  replace: (runs: readonly SelectedRun[]) => void;
  /**
   * For asynchronous results: does nothing if the selection has changed since this object was
   * created.
   */
  replaceIfUnchanged: (runs: readonly SelectedRun[]) => void;
}

/**
 * The selected runs of a listing. The selection persists across pages and is cleared when
 * `filter` changes, so that an action never applies to a run that the filter excludes.
 */
export function useSelection(filter: ListRunsQuery, visibleRuns: readonly Run[] = []): Selection {
  const filterKey = JSON.stringify(filter);
  const showToast = useToast();
  const [selected, setSelected] = useState({ filterKey, runs: [] as readonly SelectedRun[] });

  const clearOnFilterChange = useEffectEvent(() => {
    if (selected.filterKey === filterKey) return;
    if (selected.runs.length > 0) {
      showToast({ tone: 'success', message: 'The filter changed, so the selection was cleared.' });
    }
    setSelected({ filterKey, runs: [] });
  });
  useEffect(() => clearOnFilterChange(), [filterKey, selected]);

  const current = selected.filterKey === filterKey ? selected.runs : [];
  const latest = new Map(visibleRuns.map((run) => [run.id, toSelectedRun(run)]));
  const offPageRuns = current.filter(({ id }) => !latest.has(id));
  const endedIds = useEndedRunIds(
    offPageRuns.filter(({ hasEnded }) => !hasEnded).map(({ id }) => id),
    filter,
  );
  const ids = new Set(current.map(({ id }) => id));
  return {
    runs: current.map(
      (run) => latest.get(run.id) ?? { ...run, hasEnded: run.hasEnded || endedIds.has(run.id) },
    ),
    offPageCount: offPageRuns.length,
    has: (id) => ids.has(id),
    replace: (runs) => setSelected({ filterKey, runs }),
    replaceIfUnchanged: (runs) =>
      setSelected((now) => (now === selected ? { filterKey, runs } : now)),
  };
}
