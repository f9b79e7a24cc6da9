// The questions and expected pages are model-labelled. README.md has the method and the credits.
import { expect, test } from 'vitest';
import { rankQuestions } from './questions.ts';

test.for([
  { set: 'from-lists', withTitles: false, found: 47, of: 48 },
  { set: 'from-lists', withTitles: true, found: 48, of: 48 },
  { set: 'tuning', withTitles: false, found: 36, of: 47 },
  { set: 'tuning', withTitles: true, found: 40, of: 47 },
  { set: 'held-out', withTitles: false, found: 41, of: 47 },
  { set: 'held-out', withTitles: true, found: 41, of: 47 },
  { set: 'sentences-tuning', withTitles: true, found: 26, of: 30 },
  { set: 'sentences-held-out', withTitles: true, found: 24, of: 30 },
])(
  'the expected page is in the top three for $found of $of $set questions (titles: $withTitles)',
  ({ set, withTitles, found, of }) => {
    const ranks = rankQuestions(set, { withTitles });
    const misses = ranks.filter(({ rank }) => rank > 3);
    expect(ranks).toHaveLength(of);
    expect(misses.length, JSON.stringify(misses)).toBeLessThanOrEqual(of - found);
  },
);
