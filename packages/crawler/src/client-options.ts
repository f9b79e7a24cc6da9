import type { Clock } from '@mapmill/concurrency';
import type {
  CheckOptions,
  CheckProgress,
  AuditBaseline,
  MapOptions,
  MapProgress,
} from '@mapmill/contracts';
import type { Resolver } from '@mapmill/http';
import type { BrowserOptions } from './download/browser/browser-options.ts';
import type { LogOptions } from './download/log/log-options.ts';
import type { BudgetOptions } from './state/budget.ts';

export interface CrawlerClientOptions {
  /** CIDRs that may be reached besides the public internet. */
  allowNetworks?: readonly string[] | undefined;
  /** Allow the host of each seed whatever its address. Use it only for seeds that you trust. */
  allowSeedHost?: boolean | undefined;
  /** An HTTP or HTTPS proxy for every request. */
  proxy?: string | URL | undefined;
  /** Variables such as `process.env`. With no `proxy`, their `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` apply. */
  proxyEnv?: Record<string, string | undefined> | undefined;
  /** Leave host names to the proxy, instead of resolving and checking them first. */
  proxyResolvesNames?: boolean | undefined;
  browser?: BrowserOptions | undefined;
  /** Replaces the system's name resolution. */
  resolver?: Resolver | undefined;
  budget?: BudgetOptions | undefined;
  /** Replaces the system's timers, for tests of deadlines and delays. */
  clock?: Clock | undefined;
}

/** The options of a map, and of one call. */
export type MapCallOptions = MapOptions & CallOptions<MapProgress>;

/** The options of a check, and of one call. */
export type CheckCallOptions = CheckOptions & CallOptions<CheckProgress>;

interface CallOptions<Progress> extends LogOptions {
  /** Closes the map's connections immediately, and rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Called a few times a second while the counts change, and once at the end. */
  onProgress?: ((progress: Progress) => void) | undefined;
  /** A proxy for this map, instead of the client's. */
  proxyUrl?: string | URL | undefined;
  /** CPU time is shared equally between groups, such as tenants, however many maps each runs. */
  group?: string | undefined;
}

/** The options of an audit, which always follows links and checks pages. */
export type AuditCallOptions = Omit<MapCallOptions, 'followLinks' | 'checkPages'> & {
  /** An earlier audit. The result has only the findings and inlinks that it lacks. */
  baseline?: AuditBaseline | undefined;
};
