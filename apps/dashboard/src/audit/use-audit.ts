import type { Run } from '@mapmill/contracts';
import { useQuery } from '@tanstack/react-query';
import { upgradeConfig } from '../options/form-values.ts';
import { useServerLimits } from '../options/use-server-limits.ts';
import { useSession } from '../session/session.ts';

/** Fetches the audit of a completed run. The query is enabled only for runs with `checkPages`. */
export function useAudit({ id, config }: Run) {
  const { client } = useSession();
  const { defaults } = useServerLimits();
  return useQuery({
    queryKey: ['audit', id],
    queryFn: ({ signal }) => client.runs.audit(id, { signal }),
    enabled: upgradeConfig(config, defaults).checkPages,
    staleTime: 'static',
    gcTime: 10_000,
    structuralSharing: false,
  });
}
