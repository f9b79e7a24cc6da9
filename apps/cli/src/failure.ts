import { MapmillError } from '@mapmill/contracts';
import { CommanderError } from 'commander';
import { sanitizeText } from './terminal.ts';

const EXIT_FAILURE = 1;
const EXIT_USAGE = 2;

/** An invalid flag, setting or input file. The process exits with `EXIT_USAGE`. */
export class UsageError extends Error {}

/** Prints `error` to stderr and returns the exit code for it. */
export function reportFailure(error: unknown): number {
  // If disposal fails too, report the error that caused the exit.
  if (error instanceof SuppressedError) return reportFailure(error.suppressed);
  // Commander has already printed its help or its error.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;

  const code = error instanceof MapmillError ? error.code : undefined;
  const isUsage = error instanceof UsageError || code === 'INVALID_ATTRIBUTES';
  const message = error instanceof Error ? error.message : String(error);
  const suffix = code && !isUsage ? ` (${code})` : '';
  process.stderr.write(`mapmill: ${sanitizeText(message)}${suffix}\n`);
  return isUsage ? EXIT_USAGE : EXIT_FAILURE;
}
