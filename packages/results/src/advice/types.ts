import type {
  DiagnosticCode,
  EmptyReason,
  MapSummary,
  RunConfig,
  ServerLimits,
  SitemapDetail,
} from '@mapmill/contracts';

/** The fields of a result from which advice is derived. Message text is never read. */
export type AdviceInput = Pick<
  MapSummary,
  'complete' | 'coverage' | 'diagnostics' | 'reason' | 'selection' | 'truncated_by'
> & { sitemap_details?: readonly Pick<SitemapDetail, 'outcome' | 'status_code'>[] | undefined };

export interface AdviceOptions {
  /** The map's options, where they are known beyond the result's `selection`. */
  config?: Partial<RunConfig> | undefined;
  limits?: Partial<ServerLimits> | undefined;
  /** The options that the caller's interface accepts. All by default. */
  supportedOptions?: readonly string[] | undefined;
}

export interface AdviceContext {
  result: AdviceInput;
  codes: ReadonlySet<DiagnosticCode>;
  config: Partial<RunConfig>;
  limits: Partial<ServerLimits>;
  isSupported: (option: keyof RunConfig) => boolean;
}

/** An option change for the next map. */
export interface Step {
  /** The text of a button that applies `change`. */
  label: string;
  /** Empty if an option should be raised but its maximum is unknown. */
  change: Partial<RunConfig>;
}

/** A remedy as it applies to one map. Option names in `remedy` are in backticks. */
export interface Suggestion {
  remedy: string;
  /** Undefined if no supported option change addresses the cause. */
  step?: Step | undefined;
}

/** An entry of the advice tables. `title`, `cause` and `remedy` are valid for any map. */
export interface Explanation {
  title: string;
  cause: string;
  remedy: string;
  /** Returns a more specific title or cause for one map. */
  describe?: (context: AdviceContext) => Partial<Pick<Explanation, 'title' | 'cause'>> | undefined;
  /** Replaces `remedy` for one map. */
  suggest?: (context: AdviceContext) => Suggestion;
}

/** An explanation applied to one map. It contains no text from the site. */
export interface Advice extends Suggestion {
  code: DiagnosticCode | EmptyReason;
  title: string;
  cause: string;
}
