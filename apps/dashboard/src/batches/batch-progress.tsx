import { RUN_OUTCOMES, type Batch } from '@mapmill/contracts';
import { STATES, type RunState } from '../run-detail/status-badge.tsx';
import { formatNumber } from '../text/numbers.ts';
import { countActiveRuns } from './batch-queries.ts';
import './batch-progress.css';

const ORDER: RunState[] = [...RUN_OUTCOMES, 'processing', 'pending'];

interface StateFilter {
  state: string;
  selectState: (state: string) => void;
}

/**
 * A progress bar with one segment per state, and a legend. With `choice`, legend items are filter
 * buttons.
 */
export function BatchProgress({ batch, choice }: { batch: Batch; choice?: StateFilter }) {
  const counts = { ...batch.counts, ...batch.outcomes };
  const present = ORDER.filter((state) => counts[state] > 0);
  return (
    <div className="batch-progress">
      <div
        role="progressbar"
        aria-label="Maps ended"
        aria-valuemax={batch.total}
        aria-valuenow={batch.total - countActiveRuns(batch)}
      >
        {present.map((state) => (
          <span key={state} data-state={state} style={{ flexGrow: counts[state] }} />
        ))}
      </div>
      <ul>
        {present.map((state) => {
          const text = `${formatNumber(counts[state])} ${STATES[state].label.toLowerCase()}`;
          const isSelected = state === choice?.state;
          return (
            <li key={state} className="figure" data-state={state}>
              {choice ? (
                <button
                  type="button"
                  aria-pressed={isSelected}
                  onClick={() => choice.selectState(isSelected ? '' : state)}
                >
                  {text}
                </button>
              ) : (
                <span>{text}</span>
              )}
            </li>
          );
        })}
        {batch.total === 0 && <li>Its maps were deleted</li>}
      </ul>
    </div>
  );
}
