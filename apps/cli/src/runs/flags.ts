import {
  RUN_OUTCOMES,
  type ExportFormat,
  type RunOutcome,
  type RunStatus,
} from '@mapmill/contracts';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { RequestFlags } from '../map/flags.ts';

export interface ServerFlags {
  server?: string | undefined;
  apiKey?: string | undefined;
}

export interface RunsFlags extends ServerFlags {
  format?: 'table' | 'json';
}

export interface ListFlags extends RunsFlags {
  status?: RunStatus;
  outcome?: RunOutcome[];
  search?: string;
  batch?: string;
  limit?: number;
  page?: number;
}

export interface GetFlags extends RunsFlags {
  wait?: boolean;
  links: boolean;
}

export interface ExportFlags extends ServerFlags {
  batch?: string;
  format: ExportFormat;
}

export type Change = 'stop' | 'cancel' | 'retry' | 'delete';

export interface ChangeFlags extends RunsFlags, RequestFlags {
  batch?: string;
  /** These options and `RequestFlags` are for a retry. */
  outcome?: RunOutcome[];
  limit?: number;
  config?: string;
  resume?: boolean;
}

export function createApiKeyOption(): Option {
  return new Option('--api-key <key>', "the server's API key (default: MAPMILL_API_KEY)");
}

/** Declares `ServerFlags`. */
export function addServerFlags(command: Command): Command {
  return command
    .option('--server <url>', 'the server (default: MAPMILL_URL, else http://127.0.0.1:3000)')
    .addOption(createApiKeyOption());
}

/** Declares `RunsFlags`. */
export function addRunsFlags(command: Command): Command {
  const format = new Option('--format <format>', 'default: table on a terminal, else json');
  return addServerFlags(command).addOption(format.choices(['table', 'json']));
}

/** Parses a comma-separated list of outcomes. The flag may be repeated. */
export function parseOutcomeList(list: string, previous: RunOutcome[] = []): RunOutcome[] {
  const outcomes = list.split(',').map((item) => {
    const outcome = RUN_OUTCOMES.find((name) => name === item.trim().toLowerCase());
    if (!outcome) throw new InvalidArgumentError(`Choose from ${RUN_OUTCOMES.join(', ')}.`);
    return outcome;
  });
  return [...previous, ...outcomes];
}
