import type { SitemapFormat } from '@mapmill/contracts';
import type { Entry } from '../../model/entry.ts';
import type { ProtocolCheck } from './protocol-check.ts';

/** The maximum length of a field or line, including whitespace around a URL. */
export const MAX_FIELD_LENGTH = 32 * 1024;

/** The output that a format parser appends to. */
export interface ParserOutput {
  format: SitemapFormat | null;
  pages: Entry[];
  /** The URLs in the `<sitemap>` elements of an index. */
  sitemaps: string[];
  nextPage: string | undefined;
  lostEntries: number;
  readonly protocol: ProtocolCheck | undefined;
}

/** The parser of one format. */
export interface FormatParser {
  write(text: string): void;
  /** `isInputComplete` is false for truncated input. Returns whether the document is complete. */
  end(isInputComplete: boolean): boolean;
  /** A clause that names the limit, once one has stopped the parser. */
  readonly exceededLimit: string | undefined;
}
