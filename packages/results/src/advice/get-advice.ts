import type { Coverage, DiagnosticCode, TruncatedBy } from '@mapmill/contracts';
import { DIAGNOSTIC_EXPLANATIONS } from './diagnostics.ts';
import { EMPTY_REASON_EXPLANATIONS } from './empty-reasons.ts';
import { BROWSER_CODES } from './remedies.ts';
import type { Advice, AdviceContext, AdviceInput, AdviceOptions, Explanation } from './types.ts';

/** Codes in order of precedence, and the code that applies if the result has none of them. */
type Candidates = [codes: DiagnosticCode[], fallback: DiagnosticCode];

const TRUNCATION_CODES: Record<TruncatedBy, Candidates> = {
  limit: [[], 'limit_reached'],
  timeout: [['stopped'], 'deadline_reached'],
  sitemaps: [['too_many_sitemaps', 'sitemaps_too_deep'], 'too_many_sitemaps'],
  bytes: [['sitemap_too_large', 'page_too_large'], 'sitemap_too_large'],
  pages: [[], 'too_many_pages'],
  depth: [[], 'too_deep'],
  error: [
    [
      'page_blocked',
      'browser_failed',
      'robots_failed',
      'sitemap_failed',
      'sitemap_unrecognized',
      'sitemap_cut_off',
      'entries_lost',
    ],
    'page_failed',
  ],
};

const INCOMPLETE_CODES: Record<Coverage, Candidates> = {
  links: [
    [
      'page_blocked',
      'page_failed',
      'page_too_large',
      'pages_nofollow',
      'sitemap_disallowed',
      'sitemap_not_found',
    ],
    'page_failed',
  ],
  sitemap: [
    ['sitemap_incomplete', 'sitemap_disallowed', 'sitemap_not_found', 'entries_invalid'],
    'sitemap_not_found',
  ],
  inventory: [[], 'inventory_incomplete'],
  feed: [[], 'coverage_limited'],
  page: [[], 'coverage_limited'],
};

/** Codes that affect which pages are listed, but produce no warning and leave a map `complete`. */
const NOTE_CODES: DiagnosticCode[] = [
  'subdomains_without_sitemap',
  'subdomains_unreachable',
  'inventory_failed',
  'pages_duplicate',
  'pages_soft_404',
];

/** Returns the main reason why a map is empty, truncated or incomplete, or undefined if it is not. */
export function getAdvice(result: AdviceInput, options?: AdviceOptions): Advice | undefined {
  const context = createContext(result, options);
  const { reason } = result;
  // A failure or a missing browser explains these reasons better than the absence of a source.
  const isSourceMissing = reason === 'no_sitemap' || reason === 'no_links_on_page';
  const code = !reason || isSourceMissing ? findMainCode(context) : undefined;
  if (code) return applyExplanation(code, DIAGNOSTIC_EXPLANATIONS[code], context);
  return reason ? applyExplanation(reason, EMPTY_REASON_EXPLANATIONS[reason], context) : undefined;
}

/** Returns the advice for one diagnostic of the result. */
export function getDiagnosticAdvice(
  code: DiagnosticCode,
  result: AdviceInput,
  options?: AdviceOptions,
): Advice {
  return applyExplanation(code, DIAGNOSTIC_EXPLANATIONS[code], createContext(result, options));
}

/** Returns advice for the diagnostics that affect the list although they are not warnings. */
export function getNotes(result: AdviceInput, options?: AdviceOptions): Advice[] {
  const { codes } = createContext(result, options);
  return NOTE_CODES.filter((code) => codes.has(code)).map((code) =>
    getDiagnosticAdvice(code, result, options),
  );
}

function findMainCode({ result, codes }: AdviceContext): DiagnosticCode | undefined {
  const selectCode = ([candidates, fallback]: Candidates) =>
    candidates.find((code) => codes.has(code)) ?? fallback;
  if (result.truncated_by) return selectCode(TRUNCATION_CODES[result.truncated_by]);
  if (result.complete) return undefined;
  const browserCode = BROWSER_CODES.find((code) => codes.has(code));
  if (browserCode || result.reason) return browserCode;
  return selectCode(INCOMPLETE_CODES[result.coverage ?? 'page']);
}

function createContext(
  result: AdviceInput,
  { config, limits = {}, supportedOptions }: AdviceOptions = {},
): AdviceContext {
  return {
    result,
    codes: new Set(result.diagnostics.map(({ code }) => code)),
    config: { ...result.selection, ...config },
    limits,
    isSupported: (option) => supportedOptions?.includes(option) ?? true,
  };
}

function applyExplanation(
  code: Advice['code'],
  { describe, suggest, ...text }: Explanation,
  context: AdviceContext,
): Advice {
  return { code, ...text, ...describe?.(context), ...suggest?.(context) };
}
