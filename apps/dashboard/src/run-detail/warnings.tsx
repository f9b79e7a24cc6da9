import { type Diagnostic, type DiagnosticCode, type Run } from '@mapmill/contracts';
import { getDiagnosticAdvice, getNotes } from '@mapmill/results/advice';
import { formatCount } from '@mapmill/text';
import { Card } from '../design/card.tsx';
import { Notice } from '../design/notice.tsx';
import { ShowMore } from '../design/show-more.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { NextStep } from './next-step.tsx';
import './warnings.css';

type RunResult = NonNullable<Run['result_data']>;

/** For each `truncated_by` value, the diagnostic that duplicates the advice notice. */
const REDUNDANT_CODES: Partial<Record<string, DiagnosticCode>> = {
  limit: 'limit_reached',
  timeout: 'deadline_reached',
  pages: 'too_many_pages',
  depth: 'too_deep',
};

export function Warnings({ run, result }: { run: Run; result: RunResult }) {
  const redundantCode =
    run.outcome === 'partial' ? 'coverage_limited' : REDUNDANT_CODES[result.truncated_by ?? ''];
  const redundant = result.diagnostics.find(({ code }) => code === redundantCode);
  const warnings = result.warnings.filter((warning) => warning !== redundant?.message);
  if (warnings.length === 0) return null;

  const hasRemovedQueries = result.diagnostics.some(({ code }) => code === 'queries_removed');
  return (
    <Notice
      tone="neutral"
      title={formatCount(warnings.length, 'warning')}
      action={
        hasRemovedQueries && (
          <NextStep run={run} step={getDiagnosticAdvice('queries_removed', result).step} />
        )
      }
    >
      <MessageList label="Warnings" messages={warnings} />
    </Notice>
  );
}

/** Lists the diagnostics that are not warnings. */
export function NotesCard({ run, result }: { run: Run; result: RunResult }) {
  const isNote = ({ message }: Diagnostic) => !result.warnings.includes(message);
  const notes = result.diagnostics.filter(isNote).map(({ message }) => message);
  if (notes.length === 0) return null;
  // An incomplete run already has a step in its advice notice.
  const step = result.complete ? getNotes(result).find((note) => note.step)?.step : undefined;
  return (
    <Card title="Notes" actions={step && <NextStep run={run} step={step} />}>
      <div className="card-body">
        <MessageList messages={notes} />
      </div>
    </Card>
  );
}

function MessageList({ label, messages }: { label?: string; messages: string[] }) {
  return (
    <ul className="messages" aria-label={label}>
      <ShowMore items={messages} first={3}>
        {(sentence, index) => <li key={index}>{replaceOptionNames(sentence)}</li>}
      </ShowMore>
    </ul>
  );
}
