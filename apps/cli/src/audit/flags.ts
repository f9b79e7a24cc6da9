import { FINDING_KINDS, SEVERITIES, type FindingKind, type Severity } from '@mapmill/contracts';
import { InvalidArgumentError, Option, type Command } from 'commander';

const FORMATS = ['text', 'json', 'csv', 'junit'] as const;

type ReportFormat = (typeof FORMATS)[number];

/** A severity also matches every higher severity. */
export type FailureRule = Severity | FindingKind | 'incomplete';

/** The output flags shared by `mapmill audit` and `mapmill runs audit`. */
export interface ReportFlags {
  format: ReportFormat;
  failOn?: FailureRule[];
  baseline?: string;
}

export function addReportFlags(command: Command): Command {
  const format = new Option(
    '--format <format>',
    'text is a short report; json, csv and junit list every URL and inlink',
  );
  return command
    .addOption(format.choices(FORMATS).default('text'))
    .option(
      '--fail-on <list>',
      'exit 1 for a finding of this severity (error, warning, notice) or worse, for one of these ' +
        'kinds, or for an audit that is incomplete; separate them with commas. A truncated audit ' +
        'fails every rule',
      addFailureRules,
    )
    .option('--baseline <file>', 'report only the findings and inlinks that this JSON audit lacks');
}

function addFailureRules(list: string, previous: FailureRule[] = []): FailureRule[] {
  const known = [...SEVERITIES, 'incomplete', ...FINDING_KINDS] as const;
  const rules = list.split(',').map((item) => {
    const rule = known.find((name) => name === item.trim().toLowerCase());
    if (!rule) throw new InvalidArgumentError(`Choose from ${known.join(', ')}.`);
    return rule;
  });
  return [...previous, ...rules];
}
