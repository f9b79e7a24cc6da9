// pg ignores the URL parameters that it does not implement, so they are validated here.

/** The accepted values of each supported parameter, or `null` if any value is accepted. */
const SUPPORTED_PARAMETERS = new Map<string, readonly string[] | null>(
  Object.entries({
    host: null,
    port: null,
    user: null,
    password: null,
    options: null,
    application_name: null,
    fallback_application_name: null,
    connect_timeout: null,
    channel_binding: ['disable', 'prefer', 'require'],
    target_session_attrs: ['any', 'read-write', 'primary'],
    sslmode: null,
    sslrootcert: null,
    sslcert: null,
    sslkey: null,
    sslnegotiation: null,
    // libpq parameters with the values that describe what mapmill always does.
    client_encoding: ['UTF8', 'utf8', 'UTF-8', 'utf-8'],
    gssencmode: ['disable', 'prefer'],
    keepalives: ['1'],
    load_balance_hosts: ['disable'],
    sslcompression: ['0'],
    sslsni: ['1'],
    // Parameters of pg.
    ssl: null,
    uselibpqcompat: null,
    statement_timeout: null,
    lock_timeout: null,
    query_timeout: null,
    idle_in_transaction_session_timeout: null,
    // Parameters of Prisma, which providers add to their URLs.
    schema: ['public'],
    pgbouncer: ['true', 'false'],
  }),
);

export const INVALID_URL_MESSAGE = 'Its URL is not valid. Percent-encode the password.';

/** The query parameters of `url`, which may have no host and then does not parse as a `URL`. */
export function parseUrlParameters(url: string): Map<string, string> {
  return new Map(new URLSearchParams(/\?(.*)/.exec(url)?.[1]));
}

/** Throws if `url` has several hosts, or a parameter that would have no effect. */
export function validatePostgresUrl(url: string): void {
  const parameters = parseUrlParameters(url);
  // An unencoded "?" in the password turns the rest of it into parameters, which must not be printed.
  if (/^[^@]*\/\/[^/@]*\?.*@/.test(url) && !URL.canParse(url)) throw new Error(INVALID_URL_MESSAGE);

  const authority = /^[^/]*\/\/(?:[^/?]*@)?([^@]*?)(?:[/?]|$)(?![^?]*@)/.exec(url)?.[1];
  if ([authority, parameters.get('host'), parameters.get('port')].some((v) => v?.includes(','))) {
    throw new Error(
      'A URL with multiple hosts is not supported. Use one host name that points to the primary.',
    );
  }

  for (const [name, value] of parameters) {
    const values = SUPPORTED_PARAMETERS.get(name);
    if (!/^[\w.-]+$/.test(name)) throw new Error(INVALID_URL_MESSAGE);
    if (values === undefined) {
      throw new Error(`The URL parameter ${name} is not supported. Remove it.`);
    }
    if (values && !values.includes(value)) {
      throw new Error(
        `The URL parameter ${name}=${value} is not supported. Use ${values.join(' or ')}.`,
      );
    }
    if (name === 'connect_timeout' && !/^-?\d{1,6}$/.test(value)) {
      throw new Error(`The URL parameter connect_timeout=${value} must be a number of seconds.`);
    }
  }
}
