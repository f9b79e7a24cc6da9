import { expect, test } from 'vitest';
import { A, B, parseText, renderUrl, renderUrlset } from './test-documents.ts';

test.each([
  [{ de: B, 'en-GB': A, 'x-default': A }, 'en-GB'],
  [{ en_US: 'https://www.s.test/a/' }, 'en-US'],
  [{ 'en-GB': A, 'en-US': A }, 'en'],
  [{ de: A, fr: A }, undefined],
  [{ de: B, 'x-default': A }, undefined],
])('an entry with the translations %j is in %s', async (translations, lang) => {
  const links = Object.entries(translations).map(
    ([tag, href]) => `<xhtml:link rel="alternate" hreflang="${tag}" href="${href}"/>`,
  );
  const { pages } = await parseText(
    renderUrlset(`<url>${links.join('')}<loc>${A}</loc></url>${renderUrl(B)}`),
  );
  expect(pages.map((entry) => entry.lang)).toEqual([lang, undefined]);
});

test('lists each hreflang alternate other than the entry itself once', async () => {
  const links = Object.entries({ en: A, de: B, 'de-AT': B, 'x-default': 'http://s.test/' }).map(
    ([tag, href]) => `<xhtml:link rel="alternate" hreflang="${tag}" href="${href}"/>`,
  );
  const { pages } = await parseText(renderUrlset(renderUrl(A, links.join('')) + renderUrl(B)));
  expect(pages.map(({ alternates }) => alternates?.map(({ loc, lang }) => [loc, lang]))).toEqual([
    [
      [B, 'de'],
      ['http://s.test/', undefined],
    ],
    undefined,
  ]);
});
