import {
  HIDDEN_HEADER_VALUE,
  MapmillError,
  runConfigSchema,
  validate,
  type ServerLimits,
  type FieldError,
} from '@mapmill/contracts';
import { toSentence, splitNonEmptyLines } from '../text/sentences.ts';
import {
  BLANK_FORM,
  FIELD_NAMES,
  isFieldName,
  LIST_FIELDS,
  NUMBER_FIELDS,
  type FieldName,
  type FormValues,
} from './form-values.ts';

/** An unvalidated `config` that contains only the options that the user set. */
export type ExplicitOptions = Record<string, unknown>;

export type FieldErrors = Partial<Record<FieldName, string>>;

export interface ReadSettings {
  serverLimits: ServerLimits;
  /**
   * Names of the headers whose stored value the server keeps when it receives
   * `HIDDEN_HEADER_VALUE`.
   */
  storedHeaders?: readonly string[] | undefined;
  /** The form changes the options of a crawl, so the maximums of a crawl apply. */
  isCrawl?: boolean;
}

/** Converts form values to a config, and validates it with the server's schema. */
export function readOptions(
  form: FormValues,
  { serverLimits, storedHeaders = [], isCrawl }: ReadSettings,
): { config: ExplicitOptions; errors: FieldErrors } {
  const config = toConfig(form);
  const errors: FieldErrors = {};
  try {
    validate(runConfigSchema(serverLimits), isCrawl ? { ...config, checkPages: true } : config);
  } catch (error) {
    Object.assign(errors, getFieldErrors(error));
  }

  for (const name of NUMBER_FIELDS) {
    const text = String(form[name]).trim();
    if (text && readNumber(text) === text) errors[name] = 'Must be an integer, such as 5000.';
  }
  const headersError = checkHeaderLines(splitNonEmptyLines(String(form.headers)), storedHeaders);
  if (headersError) errors.headers = headersError;
  return { config, errors };
}

/** Extracts the per-field messages of a schema or server error. */
export function getFieldErrors(error: unknown): FieldErrors {
  if (!(error instanceof MapmillError)) return {};
  if (error.code === 'INVALID_PROXY_TYPE') return { 'proxy.type': error.message };

  const errors: FieldErrors = {};
  for (const fieldError of error.details ?? []) {
    const located = locateFieldError(fieldError);
    if (located) errors[located.name] ??= toSentence(located.message);
  }
  return errors;
}

function locateFieldError({
  field,
  message,
}: FieldError): { name: FieldName; message: string } | undefined {
  const path = field.replace(/^config\./, '');
  if (isFieldName(path)) return { name: path, message };

  const [name = '', ...inner] = path.split('.');
  if (!isFieldName(name)) return undefined;
  if (name === 'headers') return { name, message: `“${inner.join('.')}” ${message}` };
  const item = name === 'hostAliases' ? 'Alias' : 'Pattern';
  return { name, message: `${item} ${Number(inner[0]) + 1} ${message}` };
}

function toConfig(form: FormValues): ExplicitOptions {
  const config: ExplicitOptions = {};
  const proxy: ExplicitOptions = {};
  for (const name of FIELD_NAMES) {
    const rawValue = form[name];
    const value = typeof rawValue === 'string' ? rawValue.trim() : rawValue;
    if (value === BLANK_FORM[name]) continue;

    const option = typeof value === 'string' ? readText(name, value) : value;
    if (name.startsWith('proxy.')) proxy[name.slice('proxy.'.length)] = option;
    else config[name] = option;
  }
  if (Object.keys(proxy).length > 0) config.proxy = proxy;
  return config;
}

function readText(name: FieldName, text: string): unknown {
  if (NUMBER_FIELDS.includes(name)) return readNumber(text);
  if (name === 'maxRequestsPerSecond') return /^\d*\.?\d+$/.test(text) ? Number(text) : text;
  if (LIST_FIELDS.includes(name)) return splitNonEmptyLines(text);
  if (name === 'headers') return Object.fromEntries(splitNonEmptyLines(text).map(splitHeader));
  return text;
}

// "5.000" means 5 or 5000 depending on the locale, so it stays a string and fails validation.
function readNumber(text: string): number | string {
  const isInteger = /^(?:-?\d+|\d{1,3}(?:[, ]\d{3})+)$/.test(text);
  return isInteger ? Number(text.replace(/[, ]/g, '')) : text;
}

function splitHeader(line: string): [string, string] {
  const [name = '', ...value] = line.split(':');
  return [name.trim(), value.join(':').trim()];
}

function checkHeaderLines(lines: string[], storedHeaders: readonly string[]): string | undefined {
  const seen = new Set<string>();
  for (const line of lines) {
    const [name, value] = splitHeader(line);
    if (!line.includes(':')) return 'Write each header as “Name: value”.';
    if (value === HIDDEN_HEADER_VALUE && !storedHeaders.includes(name)) {
      return `Type the value of “${name}” again: it is never shown twice.`;
    }
    if (seen.has(name.toLowerCase())) return `“${name}” is given twice.`;
    seen.add(name.toLowerCase());
  }
  return undefined;
}
