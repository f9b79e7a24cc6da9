import { FINDING_KINDS, type Audit, type Finding, type FindingUrl } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { formatCsvRows } from '../formats.ts';
import { FINDING_DEFINITIONS } from './kinds.ts';

/** Consumers read columns by index, so new columns must be appended. */
const CSV_HEADER =
  'kind,severity,url,detail,status_code,found_on,redirects_to,canonical,anchor_text,inlink_count\n';
const ROWS_PER_CHUNK = 2000;
/** XML 1.0 allows no escape for most of these, and terminals interpret the others. */
const XML_CONTROLS = /[^\P{Cc}\n]|[\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Yields the findings as CSV, with one row for each inlink, or for each URL that has none. */
export function* generateAuditCsv({ findings }: Audit): Generator<string, void> {
  yield CSV_HEADER;
  const rows: unknown[][] = [];
  for (const { kind, severity, urls } of findings) {
    for (const found of urls) {
      const { url, detail, status_code, redirects_to, canonical, inlink_count, inlinks } = found;
      for (const inlink of inlinks?.length ? inlinks : [{ url: found.found_on, text: undefined }]) {
        rows.push([
          kind,
          severity,
          url,
          detail,
          status_code,
          inlink.url,
          redirects_to,
          canonical,
          inlink.text,
          inlink_count,
        ]);
      }
      if (rows.length >= ROWS_PER_CHUNK) yield formatCsvRows(rows.splice(0));
    }
  }
  yield formatCsvRows(rows);
}

/**
 * Yields a JUnit XML report. Each URL of a finding is a test case, which fails if `isFailure`
 * accepts the finding. A kind without findings passes, a withheld kind is skipped, and a truncated
 * audit has an error.
 */
export function* generateAuditJunit(
  audit: Audit,
  isFailure: (finding: Finding) => boolean = ({ severity }) => severity === 'error',
): Generator<string, void> {
  const { url, findings, withheld, truncated, warning = '' } = audit;
  const reportedKinds = new Set([...findings, ...withheld].map(({ kind }) => kind));
  const passedKinds = FINDING_KINDS.filter((kind) => !reportedKinds.has(kind));
  const countUrls = (list: Finding[]) => list.reduce((sum, { urls }) => sum + urls.length, 0);
  const counts = [
    `tests="${1 + countUrls(findings) + withheld.length + passedKinds.length}"`,
    `failures="${countUrls(findings.filter(isFailure))}"`,
    `errors="${Number(truncated)}"`,
    `skipped="${withheld.length}"`,
  ].join(' ');

  yield `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="mapmill audit" ${counts}>\n`;
  yield `<testsuite name="${escapeXml(url)}" ${counts}>\n`;
  const error = truncated ? `<error message="${escapeXml(warning)}"/>` : '';
  yield formatTestCase('audit', 'The audit is not truncated', error, truncated ? '' : warning);
  for (const finding of findings) {
    const { kind, severity, title, urls } = finding;
    const fails = isFailure(finding);
    const formatUrl = (found: FindingUrl): string => {
      const name = found.reason ? `${found.url} (${found.reason})` : found.url;
      const message = found.detail ? `${title}: ${found.detail}` : title;
      const text = [message, ...formatInlinkLines(found)].join('\n');
      if (!fails) return formatTestCase(kind, name, '', `${severity}: ${text}`);
      const attributes = `type="${severity}" message="${escapeXml(message)}"`;
      return formatTestCase(kind, name, `<failure ${attributes}>${escapeXml(text)}</failure>`);
    };
    for (let start = 0; start < urls.length; start += ROWS_PER_CHUNK) {
      yield urls
        .slice(start, start + ROWS_PER_CHUNK)
        .map(formatUrl)
        .join('');
    }
  }
  for (const { kind, title, reason } of withheld) {
    yield formatTestCase(kind, title, `<skipped message="${escapeXml(reason)}"/>`);
  }
  for (const kind of passedKinds) yield formatTestCase(kind, FINDING_DEFINITIONS[kind][2]);
  yield '</testsuite>\n</testsuites>\n';
}

/** One line for each of the first `maxCount` inlinks, and one that counts the others. */
export function formatInlinkLines(
  { inlinks = [], inlink_count: total = 0, found_on: foundOn }: FindingUrl,
  maxCount = Infinity,
): string[] {
  const lines = inlinks
    .slice(0, maxCount)
    .map(({ url, text }) => (text ? `linked from ${url} as "${text}"` : `linked from ${url}`));
  if (lines.length === 0 && foundOn) return [`linked from ${foundOn}`];
  if (total > lines.length)
    lines.push(`linked from ${formatCount(total - lines.length, 'more page')}`);
  return lines;
}

function formatTestCase(className: string, name: string, resultXml = '', output = ''): string {
  const outputXml = output && `<system-out>${escapeXml(output)}</system-out>`;
  return `<testcase classname="${className}" name="${escapeXml(name)}">${resultXml}${outputXml}</testcase>\n`;
}

function escapeXml(text: string): string {
  return text
    .toWellFormed()
    .replace(XML_CONTROLS, ' ')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
