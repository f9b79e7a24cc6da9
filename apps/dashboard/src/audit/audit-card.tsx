import { type Audit, type Severity } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import type { UseQueryResult } from '@tanstack/react-query';
import { Badge, type Tone } from '../design/badge.tsx';
import { Card } from '../design/card.tsx';
import { DownloadMenu } from '../design/download-menu.tsx';
import { Notice } from '../design/notice.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { SiteLink } from '../design/site-link.tsx';
import { Placeholder } from '../design/states.tsx';
import type { LinkView } from '../links/use-matches.ts';
import { replaceOptionNames } from '../options/labels.ts';
import { useSession } from '../session/session.ts';
import { formatNumber } from '../text/numbers.ts';
import './audit-card.css';

const SEVERITIES: Record<Severity, { label: string; tone: Tone }> = {
  error: { label: 'Error', tone: 'danger' },
  warning: { label: 'Warning', tone: 'warning' },
  notice: { label: 'Notice', tone: 'neutral' },
};

const CSV_FORMAT = { format: 'csv', label: 'CSV', hint: 'One row for each inlink' };
const JUNIT_FORMAT = { format: 'junit', label: 'JUnit XML', hint: 'For a CI system' };
const JSON_FORMAT = { format: 'json', label: 'JSON', hint: 'For a program, or as a baseline' };
const INITIAL_UNREAD_PAGES = 3;

/** Lists an audit's findings. Clicking one filters the URL list by it. */
export function AuditCard({ query, view }: { query: UseQueryResult<Audit>; view: LinkView }) {
  const { client } = useSession();
  const audit = query.data;
  if (!audit) {
    return (
      <Card title="Audit">
        <Placeholder query={query} lines={2} />
      </Card>
    );
  }

  const { findings, withheld, warning, truncated, unread } = audit;
  const { runId } = view.loaded;
  const selected = view.filter.finding;
  const downloadMenu = (
    <DownloadMenu
      size="small"
      label={selected ? 'Export selected finding' : 'Export findings'}
      path={`/runs/${runId}/audit`}
      query={selected && { kind: selected.kind }}
      formats={[CSV_FORMAT, JSON_FORMAT, ...(selected ? [] : [JUNIT_FORMAT])]}
      verify={() => client.runs.links(runId, { limit: 1 })}
    />
  );
  return (
    <Card
      title="Audit"
      note={`${formatCount(audit.checked, 'page')} checked, ${formatNumber(audit.in_sitemaps)} in the sitemaps`}
      actions={downloadMenu}
    >
      <div className="card-body stack">
        {warning && truncated && <Notice tone="warning">{replaceOptionNames(warning)}</Notice>}
        {findings.length === 0 ? (
          <p>
            {audit.complete
              ? 'No issues were found.'
              : 'No issues were found in the pages that were read.'}
          </p>
        ) : (
          <ul className="findings" aria-label="Findings">
            {findings.map((finding) => {
              const { label, tone } = SEVERITIES[finding.severity];
              const isSelected = finding === selected;
              return (
                <li key={finding.kind}>
                  <button
                    type="button"
                    aria-pressed={isSelected}
                    onClick={() => view.onFilter({ finding: isSelected ? undefined : finding })}
                  >
                    <Badge tone={tone}>{label}</Badge> <span>{finding.title}</span>{' '}
                    <strong className="figure">{formatNumber(finding.count)}</strong>
                  </button>
                </li>
              );
            })}
          </ul>
        )}
        {warning && !truncated && <p className="muted">{replaceOptionNames(warning)}</p>}
        {unread.length > 0 && (
          <ul className="unread-pages" aria-label="Pages that could not be read">
            <ShowMore items={unread} first={INITIAL_UNREAD_PAGES}>
              {({ url, detail }) => (
                <li key={url}>
                  <SiteLink url={url} homeUrl={audit.url} />{' '}
                  <span className="muted">Not read: {detail}</span>
                </li>
              )}
            </ShowMore>
          </ul>
        )}
        {[...Map.groupBy(withheld, ({ reason }) => reason)].map(([reason, withheldFindings]) => (
          <Notice key={reason} tone="neutral" title="Not evaluated">
            {withheldFindings.map(({ title }) => title).join('; ')}. {replaceOptionNames(reason)}
          </Notice>
        ))}
      </div>
    </Card>
  );
}
