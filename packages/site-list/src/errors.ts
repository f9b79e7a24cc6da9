import { MapmillError } from '@mapmill/contracts';

/** A candidate for the column of site URLs. */
export interface ColumnChoice {
  /** 1-based, as in the `column` option. */
  number: number;
  /** The column's header in quotes, or its number. */
  label: string;
  /** The column's first URL, or an empty string. */
  example: string;
}

/** The list cannot be parsed. An invalid row does not throw: it is reported in `skipped`. */
export class SiteListError extends MapmillError {
  override name = 'SiteListError';
  /** The values of the `column` option that may resolve the error. */
  readonly choices: ColumnChoice[];

  constructor(message: string, choices: ColumnChoice[] = []) {
    super('INVALID_ATTRIBUTES', message);
    this.choices = choices;
  }
}
