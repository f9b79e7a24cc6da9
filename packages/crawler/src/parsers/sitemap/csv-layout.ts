import { CHANGE_FREQUENCIES, Entry } from '../../model/entry.ts';
import { ABSOLUTE_URL } from '@mapmill/urls';

const URL_COLUMN_NAME = '(?:(?:page|full)[ _]?)?(?:urls?|loc|location|address|links?|permalink)';
const COLUMN_NAMES = [
  ['loc', new RegExp(`^${URL_COLUMN_NAME}$`, 'i')],
  ['title', /^title$/i],
  ['lastmod', /^last[ _-]?mod/i],
  ['changefreq', /^change[ _-]?freq/i],
  ['priority', /^priority$/i],
] as const;

/** A row of column names that includes a URL column. */
export const HEADER_ROW = String.raw`(?:[\w "()-]{0,40}[,;\t]){0,40} ?"?${URL_COLUMN_NAME}"? ?(?:[,;\t][^\r\n<>]{0,4000})?`;
const HEADER = new RegExp(`^${HEADER_ROW}$`, 'i');
const UNQUOTED_ROW = /^(https?:\/\/[^\s,;]+)([,;])([^,;]*)/i;
/**
 * Text that never follows a comma in a URL: nothing, a quote, words, a date, a priority or a
 * frequency.
 */
const NOT_URL_CONTINUATION = new RegExp(
  String.raw`^(?:$|"|https?://|[^\s/]* (?!https?:)|\d{4}-\d\d-\d\d(?:T|$)|(?:[01]\.\d\d?|${CHANGE_FREQUENCIES.join('|')})$)`,
  'i',
);

/** The columns of a CSV file that is served as a text sitemap. */
export class CsvLayout {
  readonly #delimiter: string;
  readonly #cell: RegExp;
  readonly #fields: ((typeof COLUMN_NAMES)[number][0] | undefined)[];

  constructor(delimiter: string, header?: string) {
    this.#delimiter = delimiter;
    this.#cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${delimiter}]*))${delimiter}`, 'gy');
    const names = header === undefined ? [] : this.#splitCells(header);
    this.#fields = names.map((name) => COLUMN_NAMES.find(([, pattern]) => pattern.test(name))?.[0]);
  }

  static detectFromHeader(line: string): CsvLayout | undefined {
    // A single column has no delimiter, so commas are part of its URLs.
    return HEADER.test(line) ? new CsvLayout(/[,;\t]/.exec(line)?.[0] ?? '\t', line) : undefined;
  }

  /** A URL may contain commas, so the row must show that its first comma is a delimiter. */
  static detectFromFirstRow(line: string): CsvLayout | undefined {
    const [, url = '', delimiter, next = ''] = UNQUOTED_ROW.exec(line) ?? [];
    const isRow = delimiter && (url.endsWith('/') || NOT_URL_CONTINUATION.test(next));
    return isRow ? new CsvLayout(delimiter) : undefined;
  }

  /**
   * `isAmbiguous` is true if the row has more cells than the header, so the URL may contain a
   * comma.
   */
  read(line: string): { entry: Entry; isAmbiguous: boolean } {
    const cells = this.#splitCells(line);
    const entry = new Entry();
    this.#fields.forEach((field, index) => {
      if (field && cells[index]) entry[field] ||= cells[index];
    });
    entry.loc ||= cells.find((cell) => ABSOLUTE_URL.test(cell)) ?? cells[0] ?? '';
    return {
      entry,
      isAmbiguous: this.#fields.length > 0 && cells.slice(this.#fields.length).some(Boolean),
    };
  }

  #splitCells(line: string): string[] {
    return [...(line + this.#delimiter).matchAll(this.#cell)].map(([, quoted, plain = '']) =>
      (quoted?.replaceAll('""', '"') ?? plain).trim(),
    );
  }
}
