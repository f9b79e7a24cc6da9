import { isCrawl, HIDDEN_HEADER_VALUE, getSelection, type RunConfig } from '@mapmill/contracts';

/**
 * Initial form values. Each field name is its path in the request's `config`, so that validation
 * errors can be matched to fields. An empty string means the server default.
 */
export const BLANK_FORM = {
  search: '',
  searchMode: 'words',
  limit: '',
  sitemapMode: 'include',
  includeSubdomains: true,
  ignoreQueryParameters: 'auto',
  followLinks: 'never',
  checkPages: false,
  maxDepth: '',
  maxPages: '',
  filterByPath: false,
  respectRobotsTxt: '',
  includePaths: '',
  excludePaths: '',
  modifiedSince: '',
  language: '',
  sitemap: '',
  hostAliases: '',
  browserMode: 'auto',
  userAgent: '',
  headers: '',
  timeout: '',
  requestTimeout: '',
  maxRequestsPerSecond: '',
  maxSitemaps: '',
  maxSitemapBytes: '',
  'proxy.type': '',
  'proxy.country': '',
  'proxy.state': '',
  'proxy.city': '',
  'proxy.asn': '',
  'proxy.sessionId': '',
  'proxy.ttl': '',
};

export type FieldName = keyof typeof BLANK_FORM;
export type FormValues = Record<FieldName, string | boolean>;

export function isFieldName(name: string): name is FieldName {
  return Object.hasOwn(BLANK_FORM, name);
}

export const FIELD_NAMES = Object.keys(BLANK_FORM).filter(isFieldName);

export const NUMBER_FIELDS: readonly FieldName[] = [
  'limit',
  'maxDepth',
  'maxPages',
  'timeout',
  'requestTimeout',
  'maxSitemaps',
  'maxSitemapBytes',
  'proxy.ttl',
];

/** Fields that contain one item per line. */
export const LIST_FIELDS: readonly FieldName[] = ['includePaths', 'excludePaths', 'hostAliases'];

/**
 * Upgrades a stored config to the current schema. Version 0.1.0 had fewer options and different
 * defaults.
 */
export function upgradeConfig(stored: RunConfig, defaults: RunConfig): RunConfig {
  const { ignoreQueryParameters: chosen } = getSelection(stored);
  const ignoreQueryParameters = typeof chosen === 'boolean' ? chosen : 'auto';
  return { ...defaults, ...stored, ignoreQueryParameters };
}

/**
 * Converts a stored config to form values. Values equal to their default become blank, because some
 * defaults depend on other options. Header values are redacted and must be entered again.
 */
export function toFormValues(stored: RunConfig, defaults: RunConfig): FormValues {
  const config = upgradeConfig(stored, defaults);
  const defaultValues = flattenConfig({ ...defaults, respectRobotsTxt: isCrawl(config) });
  const form: FormValues = { ...BLANK_FORM };
  for (const [name, value] of flattenConfig(config)) {
    if (!isFieldName(name) || value === undefined || value === defaultValues.get(name)) continue;
    form[name] = typeof value === 'boolean' ? value : [value].flat().join('\n');
  }
  return form;
}

function flattenConfig({ proxy = {}, headers = {}, ...options }: RunConfig) {
  return new Map<string, string | number | boolean | string[] | undefined>([
    ...Object.entries(options),
    ...Object.entries(proxy).map(([name, value]) => [`proxy.${name}`, value] as const),
    ['headers', Object.keys(headers).map((name) => `${name}: ${HIDDEN_HEADER_VALUE}`)],
  ]);
}

/** Redacts header values, so that the form can be stored in the browser history. */
export function redactHeaders(form: FormValues): FormValues {
  const headers = String(form.headers).replace(/:.*/g, `: ${HIDDEN_HEADER_VALUE}`);
  return { ...form, headers };
}
