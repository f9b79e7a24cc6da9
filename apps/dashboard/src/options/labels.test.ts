import { expect, test } from 'vitest';
import { replaceOptionNames } from './labels.ts';

test.each([
  ['Raise maxSitemaps to read them.', 'Raise “Maximum sitemaps” to read them.'],
  ['Over the limit of 5. Raise limit.', 'Over the limit of 5. Raise “Limit”.'],
  [
    'Set ignoreQueryParameters to false to keep them.',
    'Set “Query strings” to “Keep all” to keep them.',
  ],
  ['Set followLinks to "always".', 'Set “Follow links” to “Always”.'],
  ['Set includeSubdomains to true.', 'Set “Include subdomains” to on.'],
  ['Send them in `headers`', 'Send them in “Headers”'],
  ['config.proxy.country: cannot be honoured', '“Country”: cannot be honoured'],
])('replaces option names with form labels: %s', (message, shown) => {
  expect(replaceOptionNames(message)).toBe(shown);
});

test.each([
  'The sitemap ran into a timeout, so the search found nothing.',
  'Skipped https://example.com/docs/maxPages and /a?followLinks=1, and "checkPages".',
])('leaves ordinary words, URLs and quoted text unchanged: %s', (message) => {
  expect(replaceOptionNames(message)).toBe(message);
});
