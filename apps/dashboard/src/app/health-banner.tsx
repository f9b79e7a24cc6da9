import type { HealthProblem } from '@mapmill/contracts';
import { useQuery } from '@tanstack/react-query';
import { Notice } from '../design/notice.tsx';
import { useSession } from '../session/session.ts';

const REFRESH_MS = 10_000;

const TITLES: Record<HealthProblem['code'], string> = {
  QUEUE_FAILING: 'Maps cannot start: the queue is failing',
  NO_WORKERS: 'Maps cannot start: no worker is running',
  MAPPING_PAUSED: 'Mapping is paused',
};

/**
 * Shows the health errors that prevent runs from starting. Each page reports connection errors
 * itself.
 */
export function HealthBanner() {
  const { client } = useSession();
  const { data } = useQuery({
    queryKey: ['health'],
    queryFn: ({ signal }) => client.health({ signal }),
    refetchInterval: REFRESH_MS,
  });

  return data?.problems.map(({ code, message }) => (
    <Notice key={code} tone="danger" title={TITLES[code]}>
      {message}
    </Notice>
  ));
}
