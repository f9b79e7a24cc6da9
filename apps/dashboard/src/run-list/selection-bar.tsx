import { formatCount } from '@mapmill/text';
import { X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, IconButton } from '../design/button.tsx';
import { ConfirmDialog } from '../design/dialog.tsx';
import { isActionApplicable, RUN_ACTIONS, type RunAction } from './bulk-actions.ts';
import { useSession } from '../session/session.ts';
import { formatShortUrl } from '../text/urls.ts';
import { formatNumber } from '../text/numbers.ts';
import { ACTIONS, useBulkAction, type BulkRequest } from './use-bulk-action.ts';
import type { SelectedRun, Selection } from './use-selection.ts';

const MAX_NAMED_RUNS = 5;

/**
 * Applies an action to the selected runs whose status allows it. The buttons keep their positions
 * when statuses change, to prevent misclicks.
 */
export function SelectionBar({
  selection,
  children,
}: {
  selection: Selection;
  children: ReactNode;
}) {
  const { can } = useSession();
  const { runs, offPageCount } = selection;
  const [toConfirm, setToConfirm] = useState<BulkRequest>();
  const bulkMutation = useBulkAction();

  function submitAction(request: BulkRequest) {
    bulkMutation.mutate(request, {
      onSuccess({ failed }) {
        setToConfirm(undefined);
        selection.replaceIfUnchanged(failed);
      },
    });
  }

  function renderActionButton(action: RunAction) {
    const { label, icon } = ACTIONS[action];
    const request = {
      action,
      runs: runs.filter(({ hasEnded }) => isActionApplicable(action, hasEnded)),
    };
    const count = request.runs.length;
    const needsConfirming = action === 'delete' || offPageCount > 0;
    return (
      <Button
        key={action}
        size="small"
        icon={icon}
        disabledReason={
          count === 0 &&
          (action === 'cancel'
            ? 'All of the selected maps have ended.'
            : 'None of the selected maps has ended yet.')
        }
        busy={bulkMutation.isPending}
        onClick={() => (needsConfirming ? setToConfirm(request) : submitAction(request))}
      >
        {count > 0 && count < runs.length ? `${label} ${formatNumber(count)}` : label}
      </Button>
    );
  }

  return (
    <div className="selection-bar" role="group" aria-label="Selected maps">
      <div className="selection-count">
        <p>
          <strong>{formatNumber(runs.length)} selected</strong>
          {offPageCount > 0 && (
            <span className="muted">, {formatNumber(offPageCount)} not on this page</span>
          )}
        </p>
        {children}
      </div>
      <div className="selection-actions">
        {RUN_ACTIONS.filter((action) => can(`runs:${action}`)).map(renderActionButton)}
        <IconButton label="Clear the selection" icon={X} onClick={() => selection.replace([])} />
      </div>
      {toConfirm && (
        <ConfirmDialog
          title={`${ACTIONS[toConfirm.action].label} ${formatCount(toConfirm.runs.length, 'map')}?`}
          submitLabel={`${ACTIONS[toConfirm.action].label}${toConfirm.action === 'cancel' ? ' them' : ''}`}
          variant={toConfirm.action === 'retry' ? 'primary' : 'danger'}
          closeLabel={toConfirm.action === 'retry' ? 'Close' : 'Keep'}
          busy={bulkMutation.isPending}
          onSubmit={() => submitAction(toConfirm)}
          onClose={() => setToConfirm(undefined)}
        >
          <p>{ACTIONS[toConfirm.action].effect}</p>
          <RunNames runs={toConfirm.runs} />
        </ConfirmDialog>
      )}
    </div>
  );
}

function RunNames({ runs }: { runs: SelectedRun[] }) {
  const named = runs.filter(({ url }) => url !== undefined).slice(0, MAX_NAMED_RUNS);
  return (
    <ul className="selection-names">
      {named.map(({ id, url = '' }) => (
        <li key={id}>{formatShortUrl(url)}</li>
      ))}
      {named.length > 0 && named.length < runs.length && (
        <li>and {formatNumber(runs.length - named.length)} more</li>
      )}
    </ul>
  );
}
