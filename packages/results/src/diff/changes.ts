import { parseInstant, type ChangeReason, type Link } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { getStatusClass } from './responses.ts';

/** Minimum count and share of changed dates that indicate a site rebuild rather than edits. */
const REBUILD = { pages: 3, share: 0.9 };

const CHECK_PAGES_HINT = 'Map with checkPages to compare the text of the pages.';

interface ChangeOptions {
  comparesDates: boolean;
  /** Versions compute `noindex` differently. */
  isSameVersion: boolean;
}

/** Detects changes to pages that are in both maps, and counts them to assess reliability. */
export class ChangeDetector {
  readonly #options: ChangeOptions;
  readonly #pages = { all: 0, undated: 0, dated: 0, redated: 0, incomparable: 0 };

  constructor(options: ChangeOptions) {
    this.#options = options;
  }

  /** Returns why the page has changed, or undefined if it has not. */
  getReason(before: Link, after: Link): ChangeReason | undefined {
    const { isSameVersion } = this.#options;
    this.#pages.all += 1;
    const [previousClass, currentClass] = [getStatusClass(before), getStatusClass(after)];
    if (previousClass && currentClass) {
      const comparesNoindex = isSameVersion && currentClass === 'ok';
      if (previousClass !== currentClass || (comparesNoindex && !before.noindex !== !after.noindex))
        return 'status';
    }
    if (before.fingerprint && after.fingerprint) {
      if (getAlgorithm(before.fingerprint) === getAlgorithm(after.fingerprint))
        return before.fingerprint === after.fingerprint ? undefined : 'content';
      this.#pages.incomparable += 1;
    }

    // Dates from feeds and sitemaps are not comparable, and page links have no date.
    const areComparable = this.#options.comparesDates && before.source === after.source;
    if (!areComparable || (!before.lastmod && !after.lastmod)) {
      this.#pages.undated += 1;
      return undefined;
    }
    const isRedated = !isSameInstant(before.lastmod, after.lastmod);
    this.#pages.dated += 1;
    if (isRedated) this.#pages.redated += 1;
    return isRedated ? 'lastmod' : undefined;
  }

  /** Set if nearly every date moved. */
  get rebuildWarning(): string | undefined {
    const { dated, redated } = this.#pages;
    if (redated < REBUILD.pages || redated < dated * REBUILD.share) return undefined;
    const share = `${formatCount(redated, 'page')} of ${dated}`;
    return `The dates of ${share} moved together, as after a rebuild, so they may not have changed. ${CHECK_PAGES_HINT}`;
  }

  /** Explains why the list of changed pages may be unreliable. */
  get warning(): string | undefined {
    const { all, undated, incomparable } = this.#pages;
    if (incomparable > 0) {
      return `The fingerprints of ${formatCount(incomparable, 'page')} use different algorithms, so only lastmod dates were compared.`;
    }
    if (this.rebuildWarning) return this.rebuildWarning;
    if (undated * 2 < all || undated === 0) return undefined;
    return `No lastmod dates can be compared for ${formatCount(undated, 'page')} of ${all}, so edits there do not show. ${CHECK_PAGES_HINT}`;
  }
}

/** The prefix of a fingerprint, such as `2:`. It is empty for version 0.2.0. */
function getAlgorithm(fingerprint: string): string {
  return fingerprint.slice(0, fingerprint.indexOf(':') + 1);
}

function isSameInstant(a = '', b = ''): boolean {
  return a === b || parseInstant(a) === parseInstant(b);
}
