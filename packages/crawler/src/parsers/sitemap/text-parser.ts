import { Entry } from '../../model/entry.ts';
import { detach } from '../../model/site-text.ts';
import { CsvLayout } from './csv-layout.ts';
import { MAX_FIELD_LENGTH, type ParserOutput, type FormatParser } from './format-parser.ts';

const MAX_LINE_LENGTH = 4 * MAX_FIELD_LENGTH;
const MAX_CELLS_LENGTH = 200;
/** A spreadsheet saves a URL in quotes, or followed by other columns. */
const FIRST_CELL = /^"([^"]*)"|^'(.*)'$|^[^\t]*/;
/** The separators that scripts print when their output is meant for a browser. */
const URL_SEPARATOR = /<br ?\/?>|<\/pre>|,? (?=https?:\/\/)/i;
/** One URL may end like this, but if every line does, the lines are CSV rows. */
const TRAILING_CELLS = /[,;][^/.=]*$/;
const STARTS_WITH_URL = /^["']?(?:https?:\/)?\//i;

/** Parses a list of one URL on each line, or a CSV file with a URL column. */
export class TextParser implements FormatParser {
  exceededLimit: string | undefined;
  readonly #output: ParserOutput;
  #unfinishedLine = '';
  /** Undefined until the header or the first URL determines the layout. */
  #layout: CsvLayout | 'list' | undefined;
  /** The number of list lines that may be CSV rows. Undefined after a line that cannot be one. */
  #possibleRowCount: number | undefined = 0;

  constructor(output: ParserOutput) {
    this.#output = output;
    output.format = 'text';
  }

  write(text: string): void {
    const lines = text.split(/[\r\n]+/);
    lines[0] = this.#unfinishedLine + lines[0];
    let unfinished = lines.pop() ?? '';
    for (const line of lines) this.#addLine(line);
    if (unfinished.length > MAX_LINE_LENGTH) {
      // The entire list may be on one line.
      const parts = unfinished.split(URL_SEPARATOR);
      unfinished = parts.pop() ?? '';
      for (const part of parts) this.#addLine(part);
      if (unfinished.length > MAX_LINE_LENGTH)
        this.exceededLimit = `it has a line longer than ${MAX_LINE_LENGTH} characters`;
    }
    this.#unfinishedLine = detach(unfinished);
  }

  end(isInputComplete: boolean): boolean {
    if (isInputComplete) this.#addLine(this.#unfinishedLine);
    const rowCount = this.#possibleRowCount ?? 0;
    if (rowCount > 1) this.#output.lostEntries += rowCount;
    return isInputComplete;
  }

  #addLine(untrimmed: string): void {
    const line = untrimmed.trim();
    if (line === '' || line.startsWith('#') || line.startsWith('<!--')) return;
    if (!this.#layout) {
      const startsWithUrl = STARTS_WITH_URL.test(line);
      this.#layout = startsWithUrl
        ? (CsvLayout.detectFromFirstRow(line) ?? 'list')
        : CsvLayout.detectFromHeader(line);
      if (!startsWithUrl && (this.#layout || /^sep=.$/.test(line))) return;
    }
    if (this.#layout instanceof CsvLayout) {
      const { entry, isAmbiguous } = this.#layout.read(untrimmed);
      if (isAmbiguous) this.#output.lostEntries += 1;
      return this.#add(entry);
    }
    const cell = FIRST_CELL.exec(line);
    for (const part of (cell?.[1] ?? cell?.[2] ?? cell?.[0] ?? line).split(URL_SEPARATOR)) {
      if (this.#possibleRowCount !== undefined && part !== '') {
        const mayBeRow = cell?.[0] === line && TRAILING_CELLS.test(part.slice(-MAX_CELLS_LENGTH));
        this.#possibleRowCount = mayBeRow ? this.#possibleRowCount + 1 : undefined;
      }
      this.#add(new Entry(part.trim()));
    }
  }

  #add(entry: Entry): void {
    if (entry.loc === '') return;
    this.#output.protocol?.checkEntry(entry);
    this.#output.pages.push(entry);
  }
}
