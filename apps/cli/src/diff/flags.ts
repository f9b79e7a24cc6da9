import { Option } from 'commander';
import type { RequestFlags } from '../map/flags.ts';

const FORMATS = ['text', 'json', 'csv', 'urls'] as const;

export type DiffFormat = (typeof FORMATS)[number];

export interface DiffFlags extends RequestFlags {
  verify?: boolean;
  proxy?: string;
  format?: DiffFormat;
  ignoreHost?: boolean | undefined;
}

export function createDiffFormatOption(): Option {
  return new Option(
    '--format <format>',
    'urls is the added and changed URLs, one per line (default: text on a terminal, else json)',
  ).choices(FORMATS);
}
