import {
  findProxyPlan,
  HIDDEN_HEADER_VALUE,
  buildProxyUrl,
  getSelection,
  type ProxyPlan,
  type RunConfig,
} from '@mapmill/contracts';
import { compilePathPatterns } from '@mapmill/urls/path-pattern';

/** The input of admission, from any endpoint: one run, or the runs of a batch. */
export interface MapOrder {
  workspaceId: string;
  /** Valid seed URLs, as the user entered them. */
  urls: readonly string[];
  config: RunConfig;
  isBatch?: boolean;
  /** The batch's name. */
  name?: string | undefined;
  isTask?: boolean;
  /** `timeout` starts at admission instead of at the claim. */
  timeoutFromArrival?: boolean;
  webhookUrl?: string | undefined;
  /** Returns the request's field name for an option such as `proxy.city`. */
  fieldName?: (option: string) => string;
}

/** Validates the path patterns and proxy options of `config`, and returns its proxy plan. */
export function checkConfig(
  config: RunConfig,
  plans: readonly ProxyPlan[],
  defaultPlan: string,
  fieldName = (option: string): string => `config.${option}`,
): ProxyPlan {
  compilePathPatterns(config.includePaths, fieldName('includePaths'));
  compilePathPatterns(config.excludePaths, fieldName('excludePaths'));
  const plan = findProxyPlan(plans, config.proxy?.type ?? defaultPlan);
  buildProxyUrl(plan, config.proxy ?? {}, 'session', (field) => fieldName(`proxy.${field}`));
  return plan;
}

/** Returns `config` with its header values redacted, for storage and responses. */
export function redactHeaders(config: RunConfig): RunConfig {
  if (!config.headers) return config;
  const redacted = Object.keys(config.headers).map((name) => [name, HIDDEN_HEADER_VALUE] as const);
  return { ...config, headers: Object.fromEntries(redacted) };
}

/**
 * Returns a stored config with its secret header values. In a config of version 0.1.0, the former
 * default of `ignoreQueryParameters` becomes `auto`, and newer options keep their defaults.
 */
export function restoreConfig(stored: unknown, secretHeaders: unknown): RunConfig {
  const config = stored as RunConfig;
  const hasExplicitQueryRule = 'ignoreQueryParameters' in getSelection(config);
  return {
    ...config,
    ignoreQueryParameters: hasExplicitQueryRule ? config.ignoreQueryParameters : 'auto',
    headers: (secretHeaders ?? undefined) as RunConfig['headers'],
  };
}
