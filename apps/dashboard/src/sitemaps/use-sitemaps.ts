import type { Run } from '@mapmill/contracts';
import { useQuery } from '@tanstack/react-query';
import { useSession } from '../session/session.ts';

/**
 * Fetches a completed run's `sitemap_details`, which the polling response omits when it is large.
 */
export function useSitemaps({ id, result_data: result }: Run) {
  const { client } = useSession();
  return useQuery({
    queryKey: ['sitemaps', id],
    async queryFn({ signal }) {
      const run = await client.runs.get(id, { links: false, details: true, signal });
      return run.result_data?.sitemap_details ?? [];
    },
    initialData: result?.sitemap_details,
    staleTime: 'static',
    gcTime: 10_000,
  });
}
