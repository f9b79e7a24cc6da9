import dns from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { getErrorCode, FetchError } from './fetch-error.ts';

/** Returns every IP address of a host name, or rejects. */
export type Resolver = (hostname: string) => Promise<string[]>;

/** libuv lets `getaddrinfo` use half of its four threads. */
const LOOKUP_THREADS = 2;
const QUERY_OPTIONS = { timeout: 2000, tries: 3 };
const HOSTS_MAX_AGE_MS = 5000;
const HOSTS_FILE =
  process.platform === 'win32' ? String.raw`C:\Windows\System32\drivers\etc\hosts` : '/etc/hosts';

/** The sources of addresses, which tests replace. */
interface Sources {
  getaddrinfo?: Resolver;
  nameServers?: string[];
  hostsFile?: string;
}

async function lookupAddresses(hostname: string): Promise<string[]> {
  const records = await dns.lookup(hostname, { all: true });
  return records.map((record) => record.address);
}

/**
 * Resolves names as the system does, without queueing for the thread pool. While `LOOKUP_THREADS`
 * are busy, it reads the hosts file and queries the name servers directly.
 */
export function createSystemResolver(sources: Sources = {}): Resolver {
  const { getaddrinfo = lookupAddresses, nameServers, hostsFile = HOSTS_FILE } = sources;
  let busyThreads = 0;
  let client: dns.Resolver | undefined;
  let hosts: { addresses: Map<string, string[]>; readAtMs: number } | undefined;

  async function querySystem(hostname: string): Promise<string[]> {
    busyThreads += 1;
    return getaddrinfo(hostname).finally(() => (busyThreads -= 1));
  }

  function queryHostsFile(hostname: string): string[] | undefined {
    if (!hosts || performance.now() - hosts.readAtMs > HOSTS_MAX_AGE_MS) {
      hosts = { addresses: readHosts(hostsFile), readAtMs: performance.now() };
    }
    return hosts.addresses.get(hostname);
  }

  async function queryNameServers(hostname: string): Promise<string[]> {
    if (!client) {
      client = new dns.Resolver(QUERY_OPTIONS);
      if (nameServers) client.setServers(nameServers);
    }
    const results = await Promise.allSettled([
      client.resolve4(hostname),
      client.resolve6(hostname),
    ]);
    const addresses = results.flatMap((result) => ('value' in result ? result.value : []));
    if (addresses.length > 0) return addresses;
    if (
      results.some((result) => 'reason' in result && getErrorCode(result.reason) === dns.TIMEOUT)
    ) {
      throw new FetchError('reset', 'the DNS query timed out');
    }
    // Only `getaddrinfo` supports search domains, mDNS and split DNS.
    return querySystem(hostname);
  }

  return async (hostname) =>
    busyThreads < LOOKUP_THREADS
      ? querySystem(hostname)
      : (queryHostsFile(hostname) ?? queryNameServers(hostname));
}

export const resolveWithSystem = createSystemResolver();

/** Resolves each name once. Failures are not cached. */
export function memoizeResolver(resolver = resolveWithSystem): Resolver {
  const cache = new Map<string, Promise<string[]>>();
  return async (hostname) => {
    try {
      return await cache.getOrInsertComputed(hostname, resolver);
    } catch (error) {
      cache.delete(hostname);
      throw error;
    }
  };
}

function readHosts(path: string): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  let text = '';
  try {
    text = readFileSync(path, 'utf8').toLowerCase();
  } catch {
    // The hosts file is optional.
  }
  for (const line of text.split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().split(/\s+/);
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  return hosts;
}
