import type pg from 'pg';
import { withClient } from './client.ts';
import { isDatabaseOutage } from './errors.ts';
import { INVALID_URL_MESSAGE, parseUrlParameters, validatePostgresUrl } from './url-parameters.ts';

/** The values of PGSSLMODE and PGSSLROOTCERT, which apply if the URL lacks the parameter. */
export interface SslDefaults {
  sslMode?: string | undefined;
  sslRootCert?: string | undefined;
}

/** The modes to try in order for each libpq `sslmode`, because pg has no fallback. */
const FALLBACK_MODES = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['no-verify', ['require']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
]);

const NO_TLS = /does not support SSL/;

/** Validates `url`, and returns a tested URL with which pg connects as libpq would with `url`. */
export async function resolveSslMode(url: string, defaults: SslDefaults): Promise<string> {
  validatePostgresUrl(url);
  const errors: Error[] = [];
  for (const candidate of listCandidateUrls(url, defaults)) {
    try {
      await withClient(candidate, (client) => checkSessionAttributes(client, url));
      return candidate;
    } catch (error) {
      if (isDatabaseOutage(error)) throw error;
      errors.push(error as Error);
    }
  }
  const reasons = errors.filter(({ message }) => !NO_TLS.test(message));
  if (reasons.length === 0) {
    throw new Error('The server offers no TLS. To do without it, write sslmode=disable.');
  }
  throw new Error([...new Set(reasons.map(describeWithRemedy))].join('; '));
}

async function checkSessionAttributes(client: pg.Client, url: string): Promise<void> {
  const expected = parseUrlParameters(url).get('target_session_attrs') ?? 'any';
  if (expected === 'any') return;
  const { rowCount } = await client.query(
    `SELECT WHERE pg_is_in_recovery() OR ($1 AND current_setting('transaction_read_only')::bool)`,
    [expected === 'read-write'],
  );
  if (rowCount) throw new Error(`The server does not match target_session_attrs=${expected}.`);
}

function listCandidateUrls(url: string, defaults: SslDefaults): string[] {
  const parameters = parseUrlParameters(url);
  // pg's own `ssl=true`, which psql does not have.
  if (parameters.has('ssl') && !parameters.has('sslmode')) return [url];

  const rootCert = parameters.get('sslrootcert') ?? defaults.sslRootCert ?? '';
  const usesSystemRoots = rootCert === 'system';
  const mode =
    parameters.get('sslmode') ?? defaults.sslMode ?? (usesSystemRoots ? 'verify-full' : 'prefer');
  const attempts = FALLBACK_MODES.get(mode);
  if (!attempts) {
    throw new Error('sslmode must be disable, allow, prefer, require, verify-ca or verify-full.');
  }
  if (usesSystemRoots && mode !== 'verify-full') {
    throw new Error('With sslrootcert=system, write sslmode=verify-full.');
  }
  if (mode === 'verify-ca' && !rootCert) {
    throw new Error("With sslmode=verify-ca, write sslrootcert=FILE, the authority's certificate.");
  }

  // Appended, because the last value wins and a URL without a host does not parse as a `URL`.
  return attempts.map((sslmode) => {
    const sslrootcert = usesSystemRoots || sslmode === 'disable' ? '' : rootCert;
    const added = new URLSearchParams({ uselibpqcompat: 'true', sslmode, sslrootcert });
    return `${url}${url.includes('?') ? '&' : '?'}${added.toString()}`;
  });
}

function describeWithRemedy({ message, code = '' }: NodeJS.ErrnoException): string {
  if (code === 'ERR_INVALID_URL') return INVALID_URL_MESSAGE;
  if (!/CERT|SIGNATURE/.test(code)) return message;
  return (
    `${message}. Write the host that the certificate names and sslrootcert=FILE for its ` +
    'authority, or sslmode=require alone to encrypt without checking.'
  );
}
