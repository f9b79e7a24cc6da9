import { normalizeText, LinkText, type Searchable } from './link-text.ts';
import { createTerms, type Term } from './term.ts';

export type SearchMode = 'words' | 'phrase';

/** The weight of a match in each field. */
const FIELD_WEIGHTS = { name: 1, title: 0.98, directories: 0.75, description: 0.6, host: 0.3 };
/** The bonus for a term that matches both the URL and the title or description. */
const AGREEMENT_BONUS = 0.15;
/**
 * Length normalization of the name and of the title, indexed by the field's number of unmatched
 * words. For "pricing", the title "Pricing" outranks the name our-new-pricing-explained.
 */
const LENGTH_FACTORS = [1, 0.85, 0.8];
const MIN_LENGTH_FACTOR = 0.75;

const MAX_CACHED_PARENTS = 1000;

const PUNCTUATION = /^["'`“‘«(¿¡]+|(?:['’]s)?["'`”’»).,;:!?]*$/g;
/** Separates the parts of a title such as "Pricing | Acme" or "csv — CSV File Reading". */
const TITLE_SEPARATOR = / [|·•»–—-] /;
const WORDS = /\p{L}+/gu;

/** Implements the `search` option: filters links and scores each term against a link. */
export class Search {
  /** Each term's weight before inverse document frequency is applied. Empty in phrase mode. */
  readonly weights: number[];
  readonly #phrase: string | undefined;
  readonly #terms: Term[];
  /** Caches the scores of a host and directory prefix, which many links share. */
  readonly #parentScoreCache = new Map<string, number[]>();

  constructor(text: string, mode: SearchMode = 'words') {
    const typed = mode === 'words' ? normalizeText(text).trim().split(/\s+/) : [];
    const words = [...new Set(typed.map((word) => word.replace(PUNCTUATION, '') || word))];
    this.#phrase = mode === 'phrase' ? normalizeText(text) : undefined;
    this.#terms = createTerms(words);
    this.weights = this.#terms.map(({ weight }) => weight);
  }

  matches(link: Searchable): boolean {
    return this.#matchesText(new LinkText(link));
  }

  /**
   * Returns an integer from 0 to about 100 for each term, or undefined if `link` does not match.
   */
  scoreTerms(link: Searchable): number[] | undefined {
    const text = new LinkText(link);
    if (!this.#matchesText(text)) return undefined;
    if (this.#terms.length === 0) return [];

    const { parent, name } = text.splitUrl();
    const inParent = this.#scoreParent(parent);
    const inName = this.#scoreField(name, FIELD_WEIGHTS.name);
    const inTitleParts = text.title
      ? text.title.split(TITLE_SEPARATOR).map((part) => this.#scoreField(part, FIELD_WEIGHTS.title))
      : [];
    return this.#terms.map((term, index) => {
      const inUrl = Math.max(inName[index] ?? 0, inParent[index] ?? 0);
      let inText = term.scoreText(text.description) * FIELD_WEIGHTS.description;
      for (const inPart of inTitleParts) inText = Math.max(inText, inPart[index] ?? 0);
      return Math.round(Math.max(inUrl, inText) + Math.min(inUrl, inText) * AGREEMENT_BONUS);
    });
  }

  /** Scores each term against `field`, normalized by the number of words that match no term. */
  #scoreField(field: string, weight: number): number[] {
    const scores = this.#terms.map((term) => term.scoreText(field));
    const matchCount = scores.reduce((count, score) => count + Math.sign(score), 0);
    if (matchCount === 0) return scores;
    const lengthFactor = LENGTH_FACTORS[countWords(field, matchCount)] ?? MIN_LENGTH_FACTOR;
    return scores.map((score) => score * weight * lengthFactor);
  }

  #scoreParent(parent: string): number[] {
    const known = this.#parentScoreCache.get(parent);
    if (known) return known;
    const [host = '', ...directories] = parent.split('/');
    const scores = this.#terms.map((term) =>
      Math.max(
        term.scoreText(host) * FIELD_WEIGHTS.host,
        term.scoreText(directories.join('/')) * FIELD_WEIGHTS.directories,
      ),
    );
    if (this.#parentScoreCache.size === MAX_CACHED_PARENTS) this.#parentScoreCache.clear();
    this.#parentScoreCache.set(parent, scores);
    return scores;
  }

  #matchesText({ all }: LinkText): boolean {
    if (this.#phrase !== undefined) return all.includes(this.#phrase);
    return this.#terms.some((term) => term.matches(all));
  }
}

/** Counts the words of `field` in excess of `matchCount`, up to the length of `LENGTH_FACTORS`. */
function countWords(field: string, matchCount: number): number {
  let count = -matchCount;
  WORDS.lastIndex = 0;
  while (count < LENGTH_FACTORS.length && WORDS.test(field)) count += 1;
  return Math.max(0, count);
}
