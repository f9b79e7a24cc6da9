import type { Link, ResolvedMapOptions } from '@mapmill/contracts';
import { Ranking, Search } from '@mapmill/results';
import { formatCount } from '@mapmill/text';
import { createDirectoryMatcher, getPath } from '@mapmill/urls';
import type { Summary } from './summary.ts';

/** Applies `language`, `search` and `limit`. */
export class LinkRanker {
  readonly #limit: number;
  readonly #language: string | undefined;
  readonly #ranking: Ranking;
  readonly #isPreferred: ((path: string) => boolean) | undefined;
  readonly #summary: Summary;
  #unknownLanguageCount = 0;

  /** If `limit` would drop links under `directory`, they come first. It may be empty. */
  constructor(options: ResolvedMapOptions, directory: string, summary: Summary) {
    const { limit = Infinity, searchMode, language } = options;
    const search = options.search ? new Search(options.search, searchMode) : undefined;
    const prefersPath = directory !== '' && limit !== Infinity;
    this.#limit = limit;
    this.#language = language;
    this.#summary = summary;
    this.#ranking = new Ranking({ limit, search, prefersPath });
    this.#isPreferred = prefersPath ? createDirectoryMatcher(directory) : undefined;
    summary.trackProgress(() => ({ links: Math.min(this.#ranking.count, limit) }));
  }

  /** How many more links could end the map. */
  get remainingCount(): number {
    return Math.max(0, this.#ranking.remainingCount);
  }

  /** False if `link` is declared to be in a language other than `language`. */
  acceptsLanguage({ lang }: Link): boolean {
    if (!this.#language || !lang || matchesLanguage(lang, this.#language)) return true;
    this.#summary.addDropReason('filtered_out');
    return false;
  }

  /** Returns the links whose position is final. */
  add(links: Iterable<Link>): Link[] {
    for (const link of links) {
      if (!this.acceptsLanguage(link)) continue;
      if (!link.lang) this.#unknownLanguageCount += 1;
      const isMatch = this.#ranking.add(link, this.#isPreferred?.(getPath(link.url)) ?? false);
      if (!isMatch) this.#summary.addDropReason('search_no_match');
      if (this.remainingCount === 0) break;
    }
    return this.#ranking.takeReady();
  }

  /** Returns the remaining links. Call it once, after the last `add`. */
  finish(): Link[] {
    const count = this.#unknownLanguageCount;
    if (this.#language && count > 0) {
      const message = `Kept ${formatCount(count, 'URL')} whose language the site does not declare. Set checkPages to read the language of each page.`;
      this.#summary.addIssue({ code: 'language_unknown', message, count });
    }
    if (this.#ranking.count > this.#limit) {
      const message = `The site has more URLs than the limit of ${this.#limit}. Raise limit to get them all.`;
      this.#summary.addIssue({ code: 'limit_reached', message, truncates: 'limit' });
    }
    return this.#ranking.takeRest();
  }
}

/** `en` matches `en-GB`, in either order. `en-US` does not. */
function matchesLanguage(tag: string, requested: string): boolean {
  const [a = '', b = ''] = [tag, requested].map(
    (text) => `${text.toLowerCase().replaceAll('_', '-')}-`,
  );
  return a.startsWith(b) || b.startsWith(a);
}
