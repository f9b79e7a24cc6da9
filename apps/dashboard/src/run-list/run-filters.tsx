import { SearchBox } from '../design/search-box.tsx';
import { STATES, type RunState } from '../run-detail/status-badge.tsx';
import { useRunFilter } from './use-run-filter.ts';

export function RunFilters() {
  const { q, state, search, selectState } = useRunFilter();
  return (
    <div className="card-toolbar run-filters">
      <SearchBox label="Search by website or ID" value={q} onChange={search} />
      <select
        className="control"
        aria-label="Status"
        value={state}
        onChange={(event) => selectState(event.target.value)}
      >
        <option value="">Any status</option>
        <StateOptions states={['pending', 'processing', 'failed', 'cancelled']} />
        <optgroup label="With a result">
          <option value="completed">Any result</option>
          <StateOptions states={['ok', 'partial', 'truncated', 'empty']} />
        </optgroup>
      </select>
    </div>
  );
}

function StateOptions({ states }: { states: RunState[] }) {
  return states.map((state) => (
    <option key={state} value={state}>
      {STATES[state].label}
    </option>
  ));
}
