import { type Run } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import type { ParentState } from '../app/use-parent.ts';
import { TimeAgo } from '../design/time.tsx';
import { useServerLimits } from '../options/use-server-limits.ts';
import { getOutcomeReason } from '../advice/advice.ts';
import { Duration, getUrlCount } from '../run-detail/run-stats.tsx';
import { StatusBadge } from '../run-detail/status-badge.tsx';
import { formatShortUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { toSelectedRun, type Selection } from './use-selection.ts';
import '../design/table.css';

interface RowProps {
  /** Undefined if the API key has no scope for a run action. */
  selection: Selection | undefined;
  returnState: ParentState;
}

export function RunTable({ runs, selection, returnState }: RowProps & { runs: Run[] }) {
  return (
    <table className="table" aria-label="Maps">
      <thead>
        <tr>
          {selection && (
            <th>
              <SelectBox label="Select all on this page" runs={runs} selection={selection} />
            </th>
          )}
          <th className="table-main">Website</th>
          <th>Status</th>
          <th className="table-number column-secondary">URLs</th>
          <th className="table-number column-minor">Duration</th>
          <th className="table-number column-secondary">Created</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <RunRow key={run.id} run={run} selection={selection} returnState={returnState} />
        ))}
      </tbody>
    </table>
  );
}

function RunRow({ run, selection, returnState }: RowProps & { run: Run }) {
  const reason = getOutcomeReason(run, useServerLimits().serverLimits);
  const displayUrl = formatShortUrl(run.url);
  const urls = getUrlCount(run);
  return (
    <tr>
      {selection && (
        <td>
          <SelectBox label={`Select ${displayUrl}`} runs={[run]} selection={selection} />
        </td>
      )}
      <td className="table-main">
        <Link className="table-title" to={PATHS.run(run.id)} state={returnState} title={run.url}>
          {displayUrl}
          {run.config.search !== undefined && (
            <span className="table-detail"> “{run.config.search}”</span>
          )}
        </Link>
        {reason && (
          <p className="table-reason" title={run.last_error ?? undefined}>
            {reason}
          </p>
        )}
        <p className="table-detail narrow-only">
          {urls !== undefined && `${formatCount(urls, 'URL')} · `}
          <TimeAgo time={run.created_at} />
        </p>
      </td>
      <td>
        <StatusBadge run={run} />
      </td>
      <td className="table-number column-secondary">
        {urls === undefined ? '–' : formatNumber(urls)}
      </td>
      <td className="table-number column-minor muted">
        <Duration run={run} />
      </td>
      <td className="table-number column-secondary muted">
        <TimeAgo time={run.created_at} />
      </td>
    </tr>
  );
}

/** Selects `runs`, or deselects them if all are already selected. */
function SelectBox({
  label,
  runs,
  selection,
}: {
  label: string;
  runs: Run[];
  selection: Selection;
}) {
  const selectedCount = runs.filter((run) => selection.has(run.id)).length;
  const isAll = selectedCount > 0 && selectedCount === runs.length;

  function toggle() {
    const others = selection.runs.filter(({ id }) => !runs.some((run) => run.id === id));
    selection.replace(isAll ? others : [...others, ...runs.map(toSelectedRun)]);
  }

  return (
    <input
      ref={(box) => {
        if (box) box.indeterminate = selectedCount > 0 && !isAll;
      }}
      type="checkbox"
      aria-label={label}
      checked={isAll}
      onChange={toggle}
    />
  );
}
