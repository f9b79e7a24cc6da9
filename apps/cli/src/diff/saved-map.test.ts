import { LINE_FORMATS } from '@mapmill/results';
import { expect, test } from 'vitest';
import { diffSavedMaps, parseSavedMap } from './saved-map.ts';

const links = [
  { url: 'https://a.example/x,y', source: 'sitemap', lastmod: '2026-01-01' },
  { url: 'https://a.example/z', source: 'page', title: 'Z' },
];
const result = { success: true, url: 'https://a.example/', links, total: 2, truncated: false };
const parseJson = (value) => parseSavedMap(JSON.stringify(value, undefined, 2));

test.for([
  ['mapmill map', { ...result, links: undefined, urls: links }],
  ['an export', result],
  ['a run', { url: 'a.example', urls: ['a.example'], status: 'completed', result_data: result }],
  ['a task', { status: 'completed', result: { data: result } }],
])('parses the JSON of %s', ([, document]) => {
  expect(parseJson(document)).toMatchObject({ links, truncated: false });
});

test.for(['txt', 'ndjson', 'csv'])(
  'reports no changes and an incomplete diff for %s',
  async (name) => {
    const format = LINE_FORMATS[name];
    const text = (format.header + format.lines(links)).replaceAll('\n', '\r\n');
    const diff = await diffSavedMaps(parseSavedMap(text), parseJson(result));
    expect(diff).toMatchObject({ added: [], removed: [], changed: [], complete: false });
  },
);

test.for(
  Object.entries({
    'NDJSON with its keys sorted':
      '{"lastmod": "2026-01-01", "url": "https://a.example/x,y"}\n\n{"url": "https://a.example/z"}',
    'CSV under a title, with its columns moved':
      'Our pages;\n\nLastmod ;URL\n2026-01-01;https://a.example/x,y\n  \n;https://a.example/z',
    'CSV with spaces after its commas':
      'url, source, lastmod\n"https://a.example/x,y", sitemap, 2026-01-01\nhttps://a.example/z, page,',
    'tabs, without the last empty cells':
      'url\tlastmod\nhttps://a.example/x,y\t2026-01-01\nhttps://a.example/z',
    'CSV without its dates': 'url\n"https://a.example/x,y"\nhttps://a.example/z',
  }),
)('parses %s as the same map', async ([, text]) => {
  const diff = await diffSavedMaps(parseSavedMap(text), parseJson(result));
  expect(diff).toMatchObject({ added: [], removed: [], changed: [] });
});

test("normalises the URLs of another tool's map and reports its missing URLs as unconfirmed", async () => {
  const urls = [
    { url: 'https://A.example:443/x,y#top', lastmod: '2026-01-01' },
    { url: 'https://a.example/old', lastmod: null },
  ];
  const diff = await diffSavedMaps(
    parseJson({ urls, truncated: false, diagnostics: 'none' }),
    parseJson(result),
  );
  expect(diff).toMatchObject({
    added: [links[1]],
    removed: [],
    changed: [],
    unconfirmed: [{ url: 'https://a.example/old' }],
  });
});

test.for(['ndjson', 'csv'])('preserves fingerprint and status_code in %s', async (name) => {
  const { header, lines } = LINE_FORMATS[name];
  const roundTrip = (...fields) =>
    parseSavedMap(header + lines(links.map((link, index) => ({ ...link, ...fields[index] }))));
  const diff = await diffSavedMaps(
    roundTrip({ fingerprint: 'a1' }),
    roundTrip({ fingerprint: 'b2' }, { status_code: 410 }),
  );
  expect(diff).toMatchObject({ changed: [{ url: links[0].url }], removed: [links[1]] });
});

test('round-trips CSV cells that contain delimiters', () => {
  const odd = [{ url: 'https://a.example/x,y', source: 'page', title: 'See|b.example|too' }];
  expect(parseSavedMap(LINE_FORMATS.csv.header + LINE_FORMATS.csv.lines(odd)).links).toEqual(odd);
});

test('parses a single NDJSON line as one link', () => {
  expect(parseSavedMap(LINE_FORMATS.ndjson.lines([links[0]])).links).toEqual([links[0]]);
});

test("marks a single page of a run's links as truncated", () => {
  expect(parseJson({ links, offset: 0, limit: 2, total: 3 }).truncated).toBe(true);
});

test.for([
  ['', 'is empty'],
  ['{"urls": [{"url": "https://a.example/"', 'is truncated or invalid JSON'],
  ['{"name": "package"}', 'is not a map'],
  [
    '{"status": "failed", "urls": ["https://a.example"], "result_data": null}',
    'run that is failed',
  ],
  ['{"urls": ["https://a.example"], "result_data": {"total": 5}}', 'without its links'],
  ['{"success": false, "message": "No such run."}', 'contains an error: No such run'],
  ['{"links": [{"url": 5}]}', 'entry 1 is not an http or https URL'],
  ['name,site\nA,https://a.example/', 'has no url column'],
  ['url;lastmod\nhttps://a.example/;01.02.2026', 'a spreadsheet rewrote'],
  ['[{"url": "https://a.example/", "lastmod": "1/2/2026"}]', 'not ISO 8601 (1/2/2026)'],
])('rejects %s with the cause', ([text, message]) => {
  expect(() => parseSavedMap(text)).toThrow(message);
});
