import * as z from 'zod';
import { MapmillError } from './errors.ts';
import type { ProxyChoice } from './run-config.ts';
import { createValidationError } from './validate.ts';

const LOCATION_FIELDS = ['country', 'state', 'city', 'asn'] as const;
const PLACEHOLDER_NAMES = [...LOCATION_FIELDS, 'session', 'ttl'] as const;
const PLACEHOLDER = /\{(\w+)\}/g;
// "[-city-{city}]" is omitted when `city` is unset. "[::1]" contains no placeholder.
const OPTIONAL_PART = /\[([^[\]]*\{\w+\}[^[\]]*)\]/g;
// Placeholders are allowed only in the userinfo, which ends at the last "@".
const TEMPLATE = /^https?:\/\/(?:[^/?#]*@)?[^/?#@{}]+\/?$/i;

const templateSchema = z
  .string()
  .regex(TEMPLATE, 'must be an http or https proxy URL, with placeholders only before the "@"')
  .refine((url) => URL.canParse(url.replace(/\/\/.*@/, '//')), 'must name a valid host and port')
  .refine(
    (url) =>
      listPlaceholders(url).every((name) => PLACEHOLDER_NAMES.some((known) => known === name)),
    `may contain only these placeholders: ${PLACEHOLDER_NAMES.join(', ')}`,
  );

export const proxyPlanSchema = z.strictObject({
  name: z.string().trim().min(1).max(100),
  multiplier: z.number().min(0).max(1_000_000).multipleOf(0.001).default(1),
  url: templateSchema.optional(),
  countries: z.array(z.string().length(2).toUpperCase()).optional(),
});

/** A proxy that the operator offers. A plan without a `url` connects directly. */
export type ProxyPlan = z.output<typeof proxyPlanSchema>;

export const BASIC_PLAN: ProxyPlan = { name: 'Basic', multiplier: 1 };

export function findProxyPlan(plans: readonly ProxyPlan[], name: string): ProxyPlan {
  const plan = plans.find((candidate) => candidate.name.toLowerCase() === name.toLowerCase());
  if (plan) return plan;
  const names = plans.map((candidate) => candidate.name).join(', ');
  throw new MapmillError(
    'INVALID_PROXY_TYPE',
    `No proxy plan is named "${name}". Plans: ${names}.`,
  );
}

/**
 * Builds the proxy URL for `choice`, or returns undefined for a direct plan. Throws if `plan` does
 * not support the location. The URL contains credentials: never display or log it.
 *
 * @param session The value of `{session}`. The caller makes it distinct between workspaces.
 * @param fieldName Maps a field of `choice` to its name in the request, for error messages.
 */
export function buildProxyUrl(
  plan: ProxyPlan,
  choice: ProxyChoice,
  session: string,
  fieldName = (field: string): string => `config.proxy.${field}`,
): string | undefined {
  const createFieldError = (field: string, message: string): MapmillError =>
    createValidationError([
      { field: fieldName(field), message: `${message} proxy plan ${plan.name}` },
    ]);

  const placeholders = listPlaceholders(plan.url ?? '');
  const country = choice.country?.toUpperCase();
  for (const field of LOCATION_FIELDS) {
    const isListedCountry =
      field === 'country' ? plan.countries?.includes(country ?? '') : undefined;
    if (choice[field] !== undefined && !(isListedCountry ?? placeholders.includes(field))) {
      throw createFieldError(field, 'is not supported by');
    }
  }

  const values: Partial<Record<string, string>> = {
    country: country?.toLowerCase(),
    state: choice.state && toLocationToken(choice.state),
    city: choice.city && toLocationToken(choice.city),
    asn: choice.asn?.toString().replace(/^as/i, ''),
    ttl: choice.ttl?.toString(),
    session,
  };
  return plan.url
    ?.replace(OPTIONAL_PART, (_match, part: string) =>
      listPlaceholders(part).every((name) => values[name] !== undefined) ? part : '',
    )
    .replace(PLACEHOLDER, (_match, name: string) => {
      const value = values[name];
      if (!value) throw createFieldError(name, 'is required by');
      return encodeURIComponent(value);
    });
}

// Providers delimit their parameters with characters such as "-" and ";", so these are removed.
function toLocationToken(location: string): string {
  return (location.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('_');
}

function listPlaceholders(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), (match) => match[1] ?? '');
}
