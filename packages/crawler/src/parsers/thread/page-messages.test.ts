import { expect, test } from 'vitest';
import { parsePage } from '../html/parse-page.ts';
import { packPage, unpackPage } from './page-messages.ts';

test('a page is unchanged after it is packed, cloned and unpacked', async () => {
  const html = `<html lang="de"><title>Größe</title><meta name="generator" content="WordPress">
    <link rel="canonical" href="/a"><link rel="next" href="/2"><link rel="sitemap" href="/s.xml">
    <link type="application/rss+xml" href="/feed"><link rel="alternate" hreflang="fr" href="/fr">
    <meta http-equiv="refresh" content="0;url=/b">
    <body><a href="/c" rel="nofollow">C</a><a href="/d"></a>`;
  const options = { headers: {}, includesDetails: true, includesContentHash: true };
  const page = await parsePage(html, new URL('http://site.test/'), options);
  expect(page.links).toHaveLength(4);
  expect(unpackPage(structuredClone(packPage(page)))).toEqual(page);
});
