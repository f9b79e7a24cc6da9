import { CSRF_HEADER, MapmillClient } from '@mapmill/sdk';
import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';

/** Creates an API client that authenticates with the session cookie. */
export function createApiClient(csrfToken?: string): MapmillClient {
  return new MapmillClient({
    baseUrl: location.origin,
    headers: csrfToken === undefined ? {} : { [CSRF_HEADER]: csrfToken },
    maxRetries: 1,
  });
}

export function createQueryClient(onError?: (error: Error) => void): QueryClient {
  // The SDK already retries. The server may be on loopback, so send requests while offline too.
  const defaults = { retry: false, networkMode: 'always' } as const;
  return new QueryClient({
    defaultOptions: { queries: defaults, mutations: defaults },
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
  });
}

/** Key prefix of every query that lists or counts runs, batches or monitors. */
export const LISTS_KEY = ['lists'];

/** Polling interval for listings. */
export function getRefreshIntervalMs(hasActiveWork: boolean | undefined): number {
  return hasActiveWork ? 1000 : 5000;
}
