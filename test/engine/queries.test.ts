import { expect, test } from 'vitest';
import { buildUrlset } from '../support/site.ts';
import { at, linked, mapWeb, withSitemap } from './web.ts';

const mapEntries = (paths, options) => mapWeb(withSitemap(buildUrlset(at(...paths))), options);
const createList = (count, createItem) =>
  Array.from({ length: count }, (_, index) => createItem(index));

test('keeps a query that identifies a page, without tracking and session parameters', async () => {
  const named = ['/?p=1', '/item.php?x=2', '/watch?v=k3Jd9', '/shop?product_id=4'];
  const noisy = ['/?utm_source=a&p=1', '/item.php?x=2&PHPSESSID=9f', '/?fbclid=1'];
  expect(await mapEntries([...named, ...noisy])).toMatchObject({
    urls: at(...named, '/'),
    warnings: [],
    complete: true,
  });
});

test('merges any number of sort, filter and page queries without a warning', async () => {
  const views = createList(20, (page) => `/lamps?page=${page}&sort=price&color=c${page}`);
  expect(await mapEntries(views)).toMatchObject({ urls: at('/lamps'), warnings: [] });
});

test('merges up to five unknown queries on a path, and lists all of them from the sixth', async () => {
  const queries = createList(7, (index) => `/art?stueck=${index}`);
  const few = await mapEntries([...queries.slice(0, 5), '/art/?stueck=0&sort=a']);
  expect(few.urls).toEqual(at('/art'));
  expect(few.diagnostics[0]).toMatchObject({ code: 'queries_removed', count: 5 });
  expect(await mapEntries(queries)).toMatchObject({ urls: at('/art', ...queries), warnings: [] });
});

test('a URL that is listed after being merged keeps the fields of its entry', async () => {
  const entries = createList(6, (n) => ({ loc: at(`/a?x=${n}`)[0], lastmod: `2026-01-0${n + 1}` }));
  const { links } = await mapWeb(withSitemap(buildUrlset(entries)));
  expect(links.slice(1).map(({ url: loc, lastmod }) => ({ loc, lastmod }))).toEqual(entries);
});

test('ignoreQueryParameters true removes every query, and counts the merged URLs', async () => {
  const routes = withSitemap(
    buildUrlset(at('/p?id=1', '/q?gclid=1')),
    linked({ '/': ['/p?id=2'] }),
  );
  const result = await mapWeb(routes, { ignoreQueryParameters: true });
  expect(result.urls).toEqual(at('/p', '/q'));
  expect(result.diagnostics[0]).toMatchObject({ code: 'queries_removed', count: 2 });
  expect(result.warnings).toEqual([expect.stringContaining('ignoreQueryParameters')]);
});

test('ignoreQueryParameters false keeps every query', async () => {
  const paths = ['/q?gclid=1', '/q?page=2', '/q?x=1'];
  expect((await mapEntries(paths, { ignoreQueryParameters: false })).urls).toEqual(at(...paths));
});
