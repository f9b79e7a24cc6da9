import { isGenericWord, isStopWord, getNumberForms, STEM_ENDING, getStem } from './words.ts';

/** The score of each match type, from 0 to 100. */
const MATCH_SCORES = {
  exact: 100,
  variant: 85,
  joined: 80,
  longPart: 70,
  start: 55,
  abbreviation: 50,
  end: 40,
  part: 15,
};

const GENERIC_WORD_WEIGHT = 0.6;
/** The prefix lengths that count as abbreviations, from "env" to "config". */
const ABBREVIATION_LENGTHS = [3, 4, 5, 6, 7];
/** Shorter words and stems often match inside other words by chance, as "log" does in "blog". */
const MIN_LENGTH_IN_COMPOUND = 4;
/** A substring of this length rarely matches by chance. */
const MIN_LONG_PART = 6;

const LETTER = '[\\p{L}\\p{M}]';
/** The separators in "sign-in" or "http/2". The dot in "3.1" is not one. */
const JOINERS = /(?<=\p{L})[-_./](?=[\p{L}\d])/u;

type Matcher = [RegExp, score: number];

/** One search term. Input text must be in lower case. */
export interface Term {
  /** The weight before inverse document frequency is applied. */
  weight: number;
  /** Whether a link with this text is included in the results. */
  matches: (text: string) => boolean;
  /** Also scores fuzzy matches that `matches` rejects, such as "auth" for "authenticate". */
  scoreText: (text: string) => number;
}

/** Returns one term for each word. Stop words are ignored unless there are no other words. */
export function createTerms(words: string[]): Term[] {
  const keywords = words.filter((word) => !isStopWord(word));
  // A query of only stop words, such as "about us", may be a page name.
  if (keywords.length === 0) return words.map(createStopWordTerm);
  const isQuestion = keywords.length < words.length;
  return keywords.map((word) => createKeywordTerm(word, keywords, isQuestion));
}

function createStopWordTerm(word: string): Term {
  const exact = compileWordPattern(word, word);
  return {
    weight: 1,
    matches: (text) => text.includes(word),
    scoreText: (text) => (exact.test(text) ? MATCH_SCORES.exact : 0),
  };
}

function createKeywordTerm(word: string, keywords: string[], isInQuestion: boolean): Term {
  const forms = getNumberForms(word);
  const exact = compileWordPattern(word, buildAlternation(forms));
  const variant = compileWordPattern(
    word,
    `(?:${buildAlternation(forms)}|${buildVariantPattern(word)})`,
  );
  const matchers: Matcher[] = [
    [exact, MATCH_SCORES.exact],
    [variant, MATCH_SCORES.variant],
    ...(isLetters(word) ? buildFuzzyMatchers(word, keywords) : []),
  ];
  // A sentence rarely has the URL's word form: "how do I configure it" must match /config.
  const minScore = isInQuestion ? MATCH_SCORES.abbreviation : MATCH_SCORES.exact;
  const filters = matchers.filter(([, score]) => score >= minScore);

  // Every match contains this prefix, and `includes` is cheaper than a regular expression.
  const start = findCommonPrefix([...getWordForms(word), word.split(JOINERS)[0] ?? '']);
  return {
    weight: isGenericWord(word) ? GENERIC_WORD_WEIGHT : 1,
    matches: (text) =>
      text.includes(start) &&
      (text.includes(word) || filters.some(([filter]) => filter.test(text))),
    scoreText(text) {
      if (!text.includes(start)) return 0;
      for (const [matcher, score] of matchers) if (matcher.test(text)) return score;
      return text.includes(word) ? MATCH_SCORES.part : 0;
    },
  };
}

/** Matches `word` with another suffix or separator, such as "http2" for "http/2". */
function buildVariantPattern(word: string): string {
  if (isLetters(word)) return getStem(word) + STEM_ENDING;
  return word
    .split(JOINERS)
    .map((part) => buildAlternation([part]))
    .join('[-_./ ]?');
}

/** Returns the fuzzy matchers in descending order of score. */
function buildFuzzyMatchers(word: string, keywords: string[]): Matcher[] {
  const forms = getNumberForms(word);
  const stem = getStem(word);
  const starts = stem.length >= MIN_LENGTH_IN_COMPOUND ? [stem, ...forms] : forms;
  const own = buildAlternation(getWordForms(word));
  const others = keywords.filter((other) => other !== word && isLetters(other));
  const other = buildAlternation(others.flatMap(getWordForms));
  const previous = word.length >= MIN_LENGTH_IN_COMPOUND && keywords[keywords.indexOf(word) - 1];
  const initial = buildAlternation(previous ? [previous.charAt(0)] : []);
  return [
    // Compounds, such as "tempfile" for "temporary file" or "vhost" for "virtual host".
    [
      compileWordPattern(word, `(?:${own}${other}|${other}${own}|${initial}${own})`),
      MATCH_SCORES.joined,
    ],
    [
      compilePattern(buildAlternation(starts.filter(({ length }) => length >= MIN_LONG_PART))),
      MATCH_SCORES.longPart,
    ],
    [compilePattern(`(?<!${LETTER})`, buildAlternation(starts)), MATCH_SCORES.start],
    [
      compileWordPattern(word, `${buildAlternation(getAbbreviations(word))}s?`),
      MATCH_SCORES.abbreviation,
    ],
    [compilePattern(buildAlternation(forms), `(?!${LETTER})`), MATCH_SCORES.end],
  ];
}

/** Matches `source` between the word boundaries that apply to `word`. */
function compileWordPattern(word: string, source: string): RegExp {
  const before = buildBoundaryPattern(word.at(0), '\\d\\.?');
  const after = buildBoundaryPattern(word.at(-1), '\\.?\\d');
  return compilePattern(`(?<!${before})`, source, `(?!${after})`);
}

function isLetters(word: string): boolean {
  return /^\p{L}+$/u.test(word);
}

/**
 * Matches a continuation of the word at `edge`: "sqlite" is a complete word in "sqlite3", but "3.1"
 * is not in "3.1.4".
 */
function buildBoundaryPattern(edge: string | undefined, ofNumber: string): string {
  if (/\d/.test(edge ?? '')) return ofNumber;
  return /\p{L}/u.test(edge ?? '') ? LETTER : '[]';
}

function getAbbreviations(word: string): string[] {
  return ABBREVIATION_LENGTHS.map((length) => word.slice(0, length));
}

function getWordForms(word: string): string[] {
  return [...getNumberForms(word), ...getAbbreviations(word)];
}

function compilePattern(...parts: string[]): RegExp {
  return new RegExp(parts.join(''), 'u');
}

/** An empty `texts` yields a pattern that never matches. */
function buildAlternation(texts: string[]): string {
  const escaped = [...new Set(texts)].map((text) => RegExp.escape(text));
  return `(?:${escaped.join('|') || '[]'})`;
}

function findCommonPrefix([first = '', ...others]: string[]): string {
  let start = first;
  for (const other of others) while (!other.startsWith(start)) start = start.slice(0, -1);
  return start;
}
