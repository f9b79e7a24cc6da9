import type { SharedSettings } from '@mapmill/contracts/settings';
import { describeDatabaseError } from '@mapmill/store';
import { pino, destination, stdTimeFunctions, type Logger } from 'pino';

/** JSON lines on standard error. */
export function createLogger(name: 'api' | 'worker', level: SharedSettings['logLevel']): Logger {
  return pino(
    {
      name,
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination({ dest: process.stderr.fd, sync: true }),
  );
}

const URL_CREDENTIALS = /\/\/[^\s/@]*@/g;

// Only these fields: drivers attach whole requests, statements and passwords to their errors.
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  const { name, message, code, stack, cause } = error as NodeJS.ErrnoException;
  return {
    type: name,
    message: message.replace(URL_CREDENTIALS, '//'),
    code,
    stack: stack?.replace(URL_CREDENTIALS, '//'),
    cause:
      cause instanceof Error
        ? describeDatabaseError(cause).replace(URL_CREDENTIALS, '//')
        : undefined,
  };
}
