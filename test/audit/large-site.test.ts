import { FINDING_KINDS } from '@mapmill/contracts';
import { AUDIT_OPTIONS, auditMap, generateAuditCsv } from '@mapmill/results';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { at, mapWeb, redirect, SITE } from '../engine/web.ts';
import { buildSitemapIndex, buildUrlset } from '../support/site.ts';

const PAGE_COUNT = 5000;
const CHILD_COUNT = 10;
const FAULTS_PER_KIND = 5;
/** The sitemap's size limits are tested in findings.test.ts. */
const UNPLANTED_KINDS = ['no_sitemap', 'too_many_entries', 'sitemap_too_large'];

const compareRows = (a, b) => a.localeCompare(b);
const getPagePath = (index) => (index === 0 ? '/' : `/page/${index}`);
const buildResponse = (html) => ({ headers: { 'content-type': 'text/html' }, body: html });
const buildPage = (title, head = '', body = '') =>
  buildResponse(`<title>${title}</title>${head}<h1>${title}</h1><p>About ${title}.</p>${body}`);
const buildAlternate = (code, path) => `<link rel="alternate" hreflang="${code}" href="${path}">`;

/** Returns the site's routes, and the expected rows as `KIND PATH INLINK_PATH ANCHOR_TEXT`. */
function generateSite() {
  const routes = {};
  const rows = [];
  const pages = Array.from({ length: PAGE_COUNT }, () => ({ head: '', body: '' }));
  const entries = pages.map((_, index) => getPagePath(index));
  let nextSource = 1;

  /** Links to `path` from `inlinkCount` pages, and expects a row for each inlink and kind. */
  function plant(kinds, path, response, { isEntry = false, inlinkCount = 3 } = {}) {
    routes[path] = response;
    if (isEntry) entries.push(path);
    if (inlinkCount === 0) rows.push(...kinds.map((kind) => `${kind} ${path}  `));
    for (let index = 0; index < inlinkCount; index++) {
      const source = (nextSource++ * 37) % PAGE_COUNT;
      const text = `Größe "${source}", 😀`;
      pages[source].body += `<a href="${path}">${text}</a>`;
      rows.push(...kinds.map((kind) => `${kind} ${path} ${getPagePath(source)} ${text}`));
    }
  }

  function plantAlternate(kinds, code, path) {
    const source = (nextSource++ * 37) % PAGE_COUNT;
    pages[source].head += buildAlternate(code, path ?? getPagePath(source));
    const prefix = `${path ?? getPagePath(source)} ${getPagePath(source)}`;
    rows.push(`hreflang_error ${prefix} ${code}`, ...kinds.map((kind) => `${kind} ${prefix} `));
  }

  const isEntry = true;
  for (let n = 1; n <= FAULTS_PER_KIND; n++) {
    const target = getPagePath(n * 900);
    const canonical = `<link rel="canonical" href="https://site.test/copy/${n}">`;
    const noindex = '<meta name="googlebot" content="noindex">';
    routes[`/hop/${n}`] = redirect(target);
    plant(['broken_link'], `/broken/${n}`, { status: 404 }, { inlinkCount: 40 });
    plant(['broken_link'], `${target}/`, { status: 404 });
    plant(['broken_link'], `/to-dead/${n}`, redirect(`/gone/${n}`));
    plant(['dead_entry', 'broken_link'], `/dead/${n}`, { status: 410 }, { isEntry });
    plant(['soft_404'], `/soft/${n}`, buildResponse('<title>Page not found</title><h1>404</h1>'));
    plant(['redirect_chain'], `/chain/${n}`, redirect(`/hop/${n}`));
    plant([], `/one-hop/${n}`, redirect(target));
    plant(['redirected_entry'], `/moved/${n}`, redirect(target), { isEntry });
    plant(['noindex_entry'], `/hidden/${n}`, buildPage(`Hidden ${n}`, noindex), { isEntry });
    plant(['non_canonical_entry'], `/copy/${n}`, buildPage(`Copy ${n}`, canonical), { isEntry });
    plant(['disallowed_entry'], `/private/${n}`, buildPage(`Private ${n}`), { isEntry });
    plant(['missing_from_sitemap'], `/unlisted/${n}`, buildPage(`Unlisted ${n}`));
    plant(['orphan'], `/orphan/${n}`, buildPage(`Orphan ${n}`), { isEntry, inlinkCount: 0 });
    plantAlternate(['broken_link'], 'de', `/de/${n}`);
    plantAlternate([], 'fr', target);
    plantAlternate([], 'en-UK');
  }

  const longPath = `/${'long'.repeat(520)}`;
  for (const path of ['/relative', '/caf%C3%A9', longPath, '/dated'])
    plant([], path, buildPage('Valid'));

  for (const [index, { head, body }] of pages.entries()) {
    const children = Array.from({ length: CHILD_COUNT }, (_, child) => {
      const path = getPagePath((index * CHILD_COUNT + child + 1) % PAGE_COUNT);
      return child < 3 || index * CHILD_COUNT < PAGE_COUNT ? `<a href="${path}">Next</a>` : '';
    });
    routes[getPagePath(index)] = buildPage(`Article ${index}`, head, children.join('') + body);
  }

  routes['/robots.txt'] = `User-agent: *\nDisallow: /private/\nSitemap: ${SITE}/index.xml`;
  routes['/index.xml'] = buildSitemapIndex(at('/pages.xml', '/invalid.xml'));
  routes['/robots.txt'] += `\nSitemap: ${SITE}/missing.xml`;
  routes['/pages.xml'] = buildUrlset(at(...entries));
  routes['/invalid.xml'] = buildUrlset([
    ...at('/page/7', '/café', longPath),
    '/relative',
    'https://:80/page',
    'https://elsewhere.test/page',
    { loc: `${SITE}/dated`, lastmod: 'last Tuesday', priority: 7, changefreq: 'sometimes' },
  ]).replace(/ xmlns="[^"]*"/, '');
  const violations = ['no_namespace', 'relative_url', 'unescaped_url', 'url_too_long'];
  const invalidFields = ['bad_lastmod', 'bad_priority', 'bad_changefreq'];
  rows.push(
    ...[...violations, ...invalidFields].map((kind) => `${kind} /invalid.xml  `),
    'invalid_entry /  ',
    'off_site_entry /  ',
    'in_multiple_sitemaps /page/7  ',
    'unreadable_sitemap /missing.xml  ',
  );
  return { routes, rows };
}

test(
  'the CSV of a 5,000-page site has exactly the planted faults, with every inlink',
  { timeout: 120_000 },
  async () => {
    const { routes, rows } = generateSite();
    const map = await mapWeb(routes, AUDIT_OPTIONS);
    const audit = await auditMap({ ...map, batches: [map.links] });
    const csvRows = parse([...generateAuditCsv(audit)].join(''), { columns: true }).map(
      ({ kind, url, found_on, anchor_text }) =>
        `${kind} ${url} ${found_on} ${anchor_text}`.replaceAll(SITE, ''),
    );
    expect(csvRows.sort(compareRows)).toEqual(rows.sort(compareRows));
    expect(audit).toMatchObject({ complete: true, withheld: [] });
    const kinds = [...audit.findings.map(({ kind }) => kind), ...UNPLANTED_KINDS];
    expect(kinds.sort()).toEqual(FINDING_KINDS.toSorted());
  },
);
