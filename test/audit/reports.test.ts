import { generateAuditCsv, generateAuditJunit, omitKnownFindings } from '@mapmill/results';
import { parse } from 'csv-parse/sync';
import { parseDocument, DomUtils } from 'htmlparser2';
import { expect, test } from 'vitest';

function buildAudit(
  origin,
  inlinkPaths,
  { inlinkCount = inlinkPaths.length, dateCount = 1, text = 'Link' } = {},
) {
  const inlinks = inlinkPaths.map((path) => ({ url: origin + path, text }));
  const buildFinding = (kind, severity, found) => ({
    kind,
    severity,
    title: kind,
    count: found.count ?? 1,
    urls: [found],
  });
  return {
    url: `${origin}/`,
    truncated: false,
    withheld: [],
    findings: [
      buildFinding('broken_link', 'error', {
        url: `${origin}/gone`,
        inlink_count: inlinkCount,
        inlinks,
      }),
      buildFinding('bad_lastmod', 'warning', { url: `${origin}/sitemap.xml`, count: dateCount }),
    ],
  };
}

const [LIVE, PREVIEW] = ['https://live.test', 'http://preview.test:8080'];

test('a baseline of another origin omits known findings, and keeps new inlinks and occurrences', () => {
  const baseline = buildAudit(LIVE, ['/a', '/b']);
  expect(omitKnownFindings(buildAudit(PREVIEW, ['/b']), baseline)).toMatchObject({
    findings: [],
    known_count: 2,
  });
  const current = buildAudit(PREVIEW, ['/b', '/c'], { dateCount: 3 });
  expect(omitKnownFindings(current, baseline).findings).toMatchObject([
    { urls: [{ found_on: `${PREVIEW}/c`, inlink_count: 1, inlinks: [{ url: `${PREVIEW}/c` }] }] },
    { count: 2 },
  ]);
});

test('inlinks are compared by count if the baseline lists only some of them', () => {
  const baseline = buildAudit(LIVE, ['/a'], { inlinkCount: 1500 });
  const compare = (inlinkCount) =>
    omitKnownFindings(buildAudit(LIVE, ['/b'], { inlinkCount }), baseline).findings;
  expect(compare(1500)).toEqual([]);
  expect(compare(1501)).toMatchObject([{ urls: [{ inlink_count: 1, inlinks: [] }] }]);
});

test('anchor text stays text in CSV and JUnit XML', () => {
  const audit = buildAudit(LIVE, ['/a'], { text: '=1+1 </failure>&\u0000' });
  const [row] = parse([...generateAuditCsv(audit)].join(''), { columns: true });
  expect(row.anchor_text).toBe("'=1+1 </failure>&");
  const document = parseDocument([...generateAuditJunit(audit)].join(''), { xmlMode: true });
  const failures = DomUtils.getElementsByTagName('failure', document);
  expect(failures.map(DomUtils.textContent)).toEqual([
    `broken_link\nlinked from ${LIVE}/a as "=1+1 </failure>& "`,
  ]);
});

test('JUnit XML has an error for a truncated audit, and counts its test cases', () => {
  const withheld = [{ kind: 'orphan', title: 'Orphans', reason: 'Not every link was followed.' }];
  const audit = { ...buildAudit(LIVE, ['/a']), truncated: true, warning: 'Truncated.', withheld };
  const document = parseDocument([...generateAuditJunit(audit, () => true)].join(''), {
    xmlMode: true,
  });
  const findAll = (name) => DomUtils.getElementsByTagName(name, document);
  expect(['failure', 'error', 'skipped'].map((name) => findAll(name).length)).toEqual([2, 1, 1]);
  expect(findAll('testsuite')[0].attribs).toMatchObject({
    tests: String(findAll('testcase').length),
    failures: '2',
    errors: '1',
    skipped: '1',
  });
});
