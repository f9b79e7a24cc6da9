import {
  DIAGNOSTIC_CODES,
  type Diagnostic,
  type DiagnosticCode,
  type MapSummary,
  type TruncatedBy,
} from '@mapmill/contracts';
import type { Issue } from '../model/issue.ts';
import { cleanText } from '../model/site-text.ts';

const MAX_PER_CODE = 5;
const MAX_MESSAGE_LENGTH = 1000;
const CAUSES_BY_PRECEDENCE: TruncatedBy[] = [
  'timeout',
  'limit',
  'pages',
  'depth',
  'sitemaps',
  'bytes',
  'error',
];

interface Group {
  diagnostics: Diagnostic[];
  omittedCount: number;
  isNote: boolean;
}

/** Collects a map's warnings and diagnostics, at most `MAX_PER_CODE` for each code. */
export class Diagnostics {
  readonly #groups = new Map<DiagnosticCode, Group>();
  readonly #causes = new Set<TruncatedBy>();
  #hasIncompleteIssue = false;

  /** Whether pages may be missing because of an issue. */
  get isIncomplete(): boolean {
    return this.#hasIncompleteIssue || this.#causes.size > 0;
  }

  add({ truncates, makesIncomplete = false, isNote = false, ...diagnostic }: Issue): void {
    this.#hasIncompleteIssue ||= makesIncomplete;
    if (truncates) this.#causes.add(truncates);
    const group = this.#groups.getOrInsert(diagnostic.code, {
      diagnostics: [],
      omittedCount: 0,
      isNote,
    });
    const message = cleanText(shortenUrls(diagnostic.message), MAX_MESSAGE_LENGTH);
    if (group.diagnostics.some((previous) => previous.message === message)) return;
    if (group.diagnostics.length < MAX_PER_CODE) group.diagnostics.push({ ...diagnostic, message });
    else group.omittedCount += 1;
  }

  has(code: DiagnosticCode): boolean {
    return this.#groups.has(code);
  }

  summarize(): Pick<MapSummary, 'truncated' | 'truncated_by' | 'warnings' | 'diagnostics'> {
    const warnings: string[] = [];
    const all: Diagnostic[] = [];
    for (const code of DIAGNOSTIC_CODES) {
      const { diagnostics = [], omittedCount: count = 0, isNote } = this.#groups.get(code) ?? {};
      const message = `And ${count} more of the same kind (${code}).`;
      const group = count > 0 ? [...diagnostics, { code, message, count }] : diagnostics;
      all.push(...group);
      if (!isNote) warnings.push(...group.map((diagnostic) => diagnostic.message));
    }
    const cause = CAUSES_BY_PRECEDENCE.find((candidate) => this.#causes.has(candidate)) ?? null;
    return { truncated: cause !== null, truncated_by: cause, warnings, diagnostics: all };
  }
}

function shortenUrls(message: string): string {
  return message.replace(/(\S{250})\S+/g, '$1...');
}
