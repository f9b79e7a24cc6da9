import { isFinal, type Run } from '@mapmill/contracts';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { isNotFound } from '../api/describe-error.ts';
import { PATHS } from '../app/paths.ts';
import { useParent } from '../app/use-parent.ts';
import { useToast } from '../design/toasts.tsx';
import { useSession } from '../session/session.ts';

const LONG_POLL_SECONDS = 1;
const POLL_INTERVAL_MS = 50;
const ERROR_POLL_INTERVAL_MS = 3000;

export const getRunKey = (id: string) => ['run', id];

/**
 * Fetches a run without its links, long-polling for `LONG_POLL_SECONDS` until its status is final.
 */
export function useRun(id: string) {
  const { client } = useSession();
  return useQuery({
    queryKey: getRunKey(id),
    queryFn({ client: queries, signal }) {
      const isKnown = queries.getQueryData(getRunKey(id)) !== undefined;
      return client.runs.get(id, {
        links: false,
        wait: isKnown ? LONG_POLL_SECONDS : undefined,
        signal,
      });
    },
    refetchInterval({ state: { data, error } }) {
      if (!data || isFinal(data.status) || isNotFound(error)) return false;
      return error ? ERROR_POLL_INTERVAL_MS : POLL_INTERVAL_MS;
    },
  });
}

/** Returns a function that navigates to a newly created run. */
export function useOpenNewRun(): (run: Run) => void {
  const { can } = useSession();
  const queries = useQueryClient();
  const navigate = useNavigate();
  const showToast = useToast();
  const parent = useParent();
  return (run) => {
    if (!can('runs:read')) {
      showToast({ tone: 'success', message: `Started run ${run.id}. Your key cannot read it.` });
      return;
    }
    queries.setQueryData(getRunKey(run.id), run);
    // `flushSync` unmounts the submit button before it can be clicked again.
    void navigate(PATHS.run(run.id), { state: { parent }, flushSync: true });
  };
}
