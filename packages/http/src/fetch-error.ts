import { MapmillError } from '@mapmill/contracts';

export type FetchFailure =
  | 'blocked'
  | 'proxy'
  | 'unreachable'
  | 'reset'
  | 'timeout'
  | 'redirect'
  | 'disallowed'
  /** Not sent, because the host's `Retry-After` exceeded `MAX_RETRY_AFTER_MS`. */
  | 'retry-after'
  | 'closed';

const NOT_CONNECTION_ERRORS: FetchFailure[] = ['closed', 'disallowed', 'redirect', 'retry-after'];

/** A request without a complete response. The message is a clause and contains no secret. */
export class FetchError extends Error {
  override name = 'FetchError';
  readonly kind: FetchFailure;
  /** Whether the failure occurred after a redirect. */
  afterRedirect = false;
  /** Whether the server's TLS certificate was rejected. */
  isCertificateError = false;

  constructor(kind: FetchFailure, message: string) {
    super(message);
    this.kind = kind;
  }

  /** Whether the requested URL returned no response. */
  get isConnectionError(): boolean {
    return !this.afterRedirect && !NOT_CONNECTION_ERRORS.includes(this.kind);
  }
}

const KNOWN_CODES: Partial<Record<string, [FetchFailure, string]>> = {
  ENOTFOUND: ['unreachable', 'the host name was not found'],
  ECONNREFUSED: ['unreachable', 'the connection was refused'],
  EHOSTUNREACH: ['unreachable', 'there is no route to the host'],
  ENETUNREACH: ['unreachable', 'there is no route to the host'],
  EPROTO: ['unreachable', 'the TLS handshake failed'],
  EAI_AGAIN: ['reset', 'the DNS query timed out'],
  ECONNRESET: ['reset', 'the connection was reset'],
  ECONNABORTED: ['reset', 'the connection was reset'],
  EPIPE: ['reset', 'the connection was reset'],
  EMFILE: ['reset', 'this process has too many open files'],
  ETIMEDOUT: ['timeout', 'the connection timed out'],
};

const TRUST_ADVICE =
  'to trust a private authority, set NODE_EXTRA_CA_CERTS to its PEM file or set NODE_USE_SYSTEM_CA=1';
const MAX_QUOTED_LENGTH = 80;

interface ParseError {
  reason?: string;
  rawPacket?: Buffer;
  bytesParsed?: number;
}

/** Whether Node's HTTP parser threw `thrown`. */
export function isParseError(thrown: unknown): thrown is ParseError {
  return getErrorCode(thrown)?.startsWith('HPE_') === true;
}

/** Quotes the line at which parsing failed, as printable ASCII and without cookie values. */
function describeParseError({ reason = 'parse error', rawPacket, bytesParsed = 0 }: ParseError) {
  const text = rawPacket?.toString('latin1') ?? '';
  const start = text.lastIndexOf('\n', bytesParsed - 2) + 1;
  const line = text
    .slice(start, start + MAX_QUOTED_LENGTH)
    .replace(/\r?\n.*|(?<=^set-cookie[^=]*=).*/is, '')
    .replace(/[^ -~]/g, '?');
  return line ? `${reason} in "${line}"` : reason;
}

/** Returns the `code` of a Node error. */
export function getErrorCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && 'code' in thrown ? String(thrown.code) : undefined;
}

/** Classifies an error from a socket or a resolver. */
export function toFetchError(thrown: unknown): FetchError {
  if (thrown instanceof FetchError) return thrown;
  if (thrown instanceof MapmillError) {
    const kind = thrown.code === 'ADDRESS_BLOCKED' ? 'blocked' : 'proxy';
    return new FetchError(kind, thrown.message.replace(/\.$/, ''));
  }
  const code = getErrorCode(thrown) ?? 'no code';
  const known = KNOWN_CODES[code];
  if (known) return new FetchError(...known);
  if (/CERT|SIGNATURE/.test(code)) {
    const advice = /SELF_SIGNED|UNABLE_TO|UNTRUSTED/.test(code) ? `; ${TRUST_ADVICE}` : '';
    const message = `its TLS certificate is not valid (${code})${advice}`;
    const error = new FetchError('unreachable', message);
    return Object.assign(error, { isCertificateError: true });
  }
  if (isParseError(thrown)) {
    return new FetchError(
      'reset',
      `the response is not valid HTTP (${describeParseError(thrown)})`,
    );
  }
  return new FetchError('unreachable', `the request failed (${code})`);
}
