/** English function words. */
const STOP_WORDS = new Set(
  `a about after all also am an and another any are as at be been before between but by can can't
  could did do does doesn't don't each every for from get had has have how i if in into is isn't it
  its just like me my need no not of on one only or our own should so some such than that the their
  them then there these this through to up us use used using want was way we were what when where
  which while who why will with without would you your yours being best both either else everything
  i'd i'm i've itself might more most much must myself other out please possible several shall
  something those very ways whether whose won't`.split(/\s+/),
);

/**
 * Verbs that apply to any topic. They are rare in URLs, so inverse document frequency overrates
 * them.
 */
const GENERIC_WORDS = new Set(
  `add change check create define disable enable find give handle know learn list make many mean new
  read run see set show start stop support take tell try work write`.split(/\s+/),
);

/** Pairs of singular and plural suffixes. */
const PLURALS = [
  ['', 's'],
  ['s', 'ses'],
  ['x', 'xes'],
  ['z', 'zes'],
  ['z', 'zzes'],
  ['ch', 'ches'],
  ['sh', 'shes'],
  ['o', 'oes'],
  ['y', 'ies'],
  ['lf', 'lves'],
  ['af', 'aves'],
  ['ife', 'ives'],
  ['sis', 'ses'],
  ['dex', 'dices'],
  ['tex', 'tices'],
  ['ix', 'ices'],
  ['erion', 'eria'],
  ['child', 'children'],
  ['person', 'people'],
  ['woman', 'women'],
] as const;

const SINGULAR_ENDING_IN_S = /(?:ss|sis)$|^(?:news|https)$/;
const MIN_LENGTH = 3;

const ENDING =
  'ations?|ators?|ating|ated?|ions?|ings?|ments?|[ae]nces?|ally|ely|ers?|ors?|ed|ies|es|s|e|y';
const FINAL_ENDING = new RegExp(`(?<=^\\p{L}{${MIN_LENGTH},}?)(?:${ENDING})$`, 'u');

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function isGenericWord(word: string): boolean {
  return GENERIC_WORDS.has(word);
}

/**
 * Returns `word` with its candidate English singular and plural forms, most of which are not real
 * words.
 */
export function getNumberForms(word: string): string[] {
  const swap = (from: string, to: string): string[] =>
    word.endsWith(from) ? [word.slice(0, word.length - from.length) + to] : [];
  const forms = PLURALS.flatMap(([one, many]) => [
    ...swap(one, many),
    ...(SINGULAR_ENDING_IN_S.test(word) ? [] : swap(many, one)),
  ]);
  const isInflected = word.length >= MIN_LENGTH && /[a-z]$/.test(word);
  return [word, ...(isInflected ? forms.filter((form) => form.length >= MIN_LENGTH) : [])];
}

/** Returns the stem that "configure" shares with "configuration", or "log" with "logging". */
export function getStem(word: string): string {
  return word.replace(FINAL_ENDING, '').replace(/(?<=..)([bdgmnprt])\1$/, '$1');
}

/** Matches the suffixes that may follow a stem. */
export const STEM_ENDING = `(?:[bdgmnprt]?(?:${ENDING}))?`;
