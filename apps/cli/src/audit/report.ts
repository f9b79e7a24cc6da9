import {
  auditBaselineSchema,
  SEVERITIES,
  type Audit,
  type AuditBaseline,
  type Finding,
  type FindingUrl,
} from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import {
  formatInlinkLines,
  formatPrintableJson,
  generateAuditCsv,
  generateAuditJunit,
  omitKnownFindings,
} from '@mapmill/results';
import { UsageError } from '../failure.ts';
import { writeToStdout } from '../map/stdout.ts';
import { sanitizeText } from '../terminal.ts';
import type { FailureRule, ReportFlags } from './flags.ts';

const URLS_SHOWN = 5;
const INLINKS_SHOWN = 2;
const MAX_BASELINE_BYTES = 256 * 1024 * 1024;

/** Reads the file of `--baseline`, if the flag is set. */
export async function readBaseline({
  baseline: path,
}: ReportFlags): Promise<AuditBaseline | undefined> {
  if (path === undefined) return undefined;
  const { readTextFile } = await import('../text-file.ts');
  const text = await readTextFile(path, MAX_BASELINE_BYTES);
  try {
    return auditBaselineSchema.parse(JSON.parse(text));
  } catch {
    const cause = text.trim() === '' ? 'is empty' : 'is not a complete JSON audit';
    throw new UsageError(
      `--baseline: ${path} ${cause}. Create it with mapmill audit URL --format json.`,
    );
  }
}

/**
 * Writes the part of `fullAudit` that `baseline` lacks to stdout, then throws if it matches a
 * `--fail-on` rule or if no page was read.
 */
export async function reportAudit(
  fullAudit: Audit,
  flags: ReportFlags,
  baseline: AuditBaseline | undefined,
  mapWarnings: string[] = [],
): Promise<void> {
  const { format, failOn = [] } = flags;
  const audit = baseline ? omitKnownFindings(fullAudit, baseline) : fullAudit;
  const caveats = format === 'text' ? [] : [audit.warning ?? [], formatWithheld(audit)].flat();
  process.stderr.write(toLines([...caveats, ...mapWarnings].map((text) => `warning: ${text}`)));
  await writeToStdout(formatReport(audit, flags));

  const failures = new Set(failOn.flatMap((rule) => getRuleFailures(audit, rule)));
  if (audit.truncated && audit.checked === 0 && audit.truncated_by !== 'stopped') {
    failures.add('no page could be read');
  }
  if (failures.size > 0) throw new Error(`The audit failed: ${[...failures].join(', ')}.`);
}

function formatReport(audit: Audit, { format, failOn }: ReportFlags): Iterable<string> {
  if (format === 'text') return [formatTextReport(audit)];
  if (format === 'json') return [formatPrintableJson(audit, 2), '\n'];
  if (format === 'csv') return generateAuditCsv(audit);
  return generateAuditJunit(
    audit,
    failOn && ((finding) => failOn.some((rule) => matchesRule(finding, rule))),
  );
}

function matchesRule({ kind, severity }: Finding, rule: FailureRule): boolean {
  return (
    kind === rule || SEVERITIES.indexOf(severity) <= SEVERITIES.findIndex((name) => name === rule)
  );
}

function getRuleFailures(audit: Audit, rule: FailureRule): string[] {
  const failures = audit.findings
    .filter((finding) => matchesRule(finding, rule))
    .map(({ kind, count }) => `${kind} (${count})`);
  if (audit.truncated) failures.unshift('it is truncated');
  else if (rule === 'incomplete' && !audit.complete) failures.push('it is incomplete');
  // A finding kind named in `--fail-on` must not pass because it was withheld.
  if (audit.withheld.some(({ kind }) => kind === rule))
    failures.push(`${rule} could not be decided`);
  return failures;
}

function formatTextReport(audit: Audit): string {
  const { url, total, in_sitemaps, checked, findings, warning, unread } = audit;
  const isShortened = findings.some(
    ({ urls }) =>
      urls.length > URLS_SHOWN || urls.some(({ inlinks = [] }) => inlinks.length > INLINKS_SHOWN),
  );
  return toLines([
    ...(warning && audit.truncated ? [warning] : []),
    `${url}: ${formatCount(total, 'URL')}, ${in_sitemaps.toLocaleString('en')} in sitemaps, ${checked.toLocaleString('en')} checked`,
    '',
    ...findings.flatMap(({ kind, severity, title, count, urls }) =>
      formatSection(`${severity}: ${title}: ${count.toLocaleString('en')} (${kind})`, urls),
    ),
    ...(unread.length > 0
      ? formatSection('Pages that could not be read:', unread, audit.unread_count)
      : []),
    ...formatWithheld(audit),
    ...(warning && !audit.truncated ? [warning] : []),
    formatConclusion(audit),
    ...(isShortened ? ['--format csv or json lists every URL and inlink.'] : []),
  ]);
}

function formatSection(heading: string, urls: FindingUrl[], total = urls.length): string[] {
  const shown = urls.slice(0, URLS_SHOWN);
  const more = total - shown.length;
  return [
    heading,
    ...shown.flatMap((found) => [
      found.detail ? `  ${found.url}  ${found.detail}` : `  ${found.url}`,
      ...formatInlinkLines(found, INLINKS_SHOWN).map((line) => `    ${line}`),
    ]),
    ...(more > 0 ? [`  and ${formatCount(more, 'more', 'more')}`] : []),
    '',
  ];
}

function formatConclusion({ findings, complete, known_count: knownCount }: Audit): string {
  const known =
    knownCount === undefined
      ? ''
      : ` Omitted ${formatCount(knownCount, 'finding')} that the baseline has.`;
  if (findings.length === 0) {
    const noun = knownCount === undefined ? 'findings' : 'new findings';
    return `No ${noun}${complete ? '' : ' in the part of the site that was read'}.${known}`;
  }
  const severityCounts = SEVERITIES.map((severity) =>
    formatCount(findings.filter((finding) => finding.severity === severity).length, severity),
  );
  return `${severityCounts.join(', ')}.${known}`;
}

function formatWithheld({ withheld }: Audit): string[] {
  return [...Map.groupBy(withheld, ({ reason }) => reason)].map(
    ([reason, group]) => `Withheld: ${group.map(({ kind }) => kind).join(', ')}. ${reason}`,
  );
}

function toLines(lines: string[]): string {
  return lines.map((line) => `${sanitizeText(line)}\n`).join('');
}
