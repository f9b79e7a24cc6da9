import type { Link } from '@mapmill/contracts';
import { Entry } from './entry.ts';

const MAX_BATCH_ENTRIES = 2000;

/** Consecutive entries of one document. */
export interface EntryBatch {
  source: Link['source'];
  entries: Entry[];
  /** The base for relative URLs. */
  base: URL;
  /** The sitemap or feed that lists them, as `sitemap_details` names it. */
  document?: string;
  /** A retry delivered them a second time, so they are not counted in diagnostics again. */
  isReplay?: boolean;
  /** They are hreflang alternates, which pass the same tests as page links. */
  areAlternates?: boolean;
}

/** A page that was reached by following links. */
export class FollowedEntry extends Entry {
  readonly depth: number;
  readonly foundOn: string | undefined;
  /** `ignoreQueryParameters` does not apply, because the bare path is another page or none. */
  keepsQuery = false;

  constructor(
    loc: string,
    link: Partial<Pick<Entry, 'title' | 'lang'>> & { depth: number; foundOn?: string | undefined },
  ) {
    super(loc);
    this.depth = link.depth;
    this.foundOn = link.foundOn;
    this.title = link.title;
    this.lang = link.lang;
  }
}

/** Groups `entries` into batches that are small enough to process between two timer checks. */
export function* splitIntoBatches(
  entries: Iterable<Entry>,
  fields: Omit<EntryBatch, 'entries'>,
): Generator<EntryBatch, void> {
  const batch: Entry[] = [];
  for (const entry of entries) {
    if (batch.push(entry) === MAX_BATCH_ENTRIES) yield { ...fields, entries: batch.splice(0) };
  }
  if (batch.length > 0) yield { ...fields, entries: batch };
}
