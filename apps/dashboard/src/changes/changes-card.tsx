import { MAX_DIFF_LINKS, getSelection, type Run, type RunDiff } from '@mapmill/contracts';
import { formatCount } from '@mapmill/text';
import { useState } from 'react';
import { Link } from 'react-router';
import { PATHS } from '../app/paths.ts';
import { Button } from '../design/button.tsx';
import { Card } from '../design/card.tsx';
import { Field } from '../design/field.tsx';
import { Notice } from '../design/notice.tsx';
import { Segmented } from '../design/segmented.tsx';
import { Placeholder } from '../design/states.tsx';
import { LinkRow } from '../links/link-row.tsx';
import { VirtualList } from '../links/virtual-list.tsx';
import { replaceOptionNames } from '../options/labels.ts';
import { formatNumber } from '../text/numbers.ts';
import { formatExactDateTime, formatDateTime } from '../text/times.ts';
import { CheckChangesCard } from './check-changes-card.tsx';
import { describeChange } from './describe-change.ts';
import { usePreviousRuns, type Changes } from './use-changes.ts';

const KINDS = ['added', 'removed', 'changed', 'unconfirmed'] as const;
const KIND_LABELS = {
  added: 'Added',
  removed: 'Removed',
  changed: 'Changed',
  unconfirmed: 'Unconfirmed',
};

interface ChangesCardProps {
  run: Run;
  changes: Changes;
  homeUrl: string;
}

/** Shows the diff between `run` and a previous run of the same site, or its monitor's comparison. */
export function ChangesCard({ run, changes, homeUrl }: ChangesCardProps) {
  const { against, previousRun, query: diff, checkQuery } = changes;
  const check = checkQuery.data;
  if (check) return <CheckChangesCard check={check} site={run.url} homeUrl={homeUrl} />;
  if (check === undefined) {
    return (
      <Card title="Changes">
        <Placeholder query={checkQuery} lines={2} />
      </Card>
    );
  }

  function renderContent() {
    if (!against) {
      return (
        <Message text="This is the first map of this site with these options. Map it again later to see what was added, removed and changed." />
      );
    }
    if (changes.isTooLarge) {
      return (
        <Message
          text={`The server compares maps of up to ${formatNumber(MAX_DIFF_LINKS)} URLs. Download both as JSON and compare them with mapmill diff.`}
        />
      );
    }
    if (!changes.isEnabled) {
      return (
        <div className="card-body">
          <Button onClick={changes.enable}>Compare the two maps</Button>
        </div>
      );
    }
    return diff.data ? (
      <ChangeLists key={against} diff={diff.data} homeUrl={homeUrl} />
    ) : (
      <Placeholder query={diff} lines={2} />
    );
  }

  const since = previousRun && (
    <>
      since the{' '}
      <Link className="text-link" to={PATHS.run(previousRun.id)}>
        map of {formatDateTime(previousRun.created_at)}
      </Link>
    </>
  );
  return (
    <Card title="Changes" note={since}>
      <PreviousRunSelect run={run} changes={changes} />
      {renderContent()}
    </Card>
  );
}

function Message({ text }: { text: string }) {
  return <p className="card-body muted">{text}</p>;
}

/** Renders nothing unless there is a candidate other than the current `against` run. */
function PreviousRunSelect({ run, changes }: Omit<ChangesCardProps, 'homeUrl'>) {
  const { against, previousRun } = changes;
  const listed = usePreviousRuns(run);
  if (listed.every(({ id }) => id === against)) return null;

  const isListed = listed.some(({ id }) => id === against);
  const choices = previousRun && !isListed ? [...listed, previousRun] : listed;
  return (
    <div className="card-body">
      <Field label="Compare with">
        {(control) => (
          <select
            {...control}
            value={isListed || previousRun ? against : ''}
            onChange={(event) => changes.compareWith(event.target.value)}
          >
            <option value="" disabled>
              Choose a previous map
            </option>
            {choices.map((choice) => (
              <option key={choice.id} value={choice.id}>
                {describeCandidate(choice, run)}
              </option>
            ))}
          </select>
        )}
      </Field>
    </div>
  );
}

function describeCandidate(choice: Run, run: Run): string {
  const serializeSelection = ({ config }: Run) => JSON.stringify(getSelection(config));
  return [
    formatExactDateTime(choice.created_at),
    formatCount(choice.result_data?.total ?? 0, 'URL'),
    choice.outcome !== 'ok' && choice.outcome,
    serializeSelection(choice) !== serializeSelection(run) && 'other options',
  ]
    .filter(Boolean)
    .join(' · ');
}

function ChangeLists({ diff, homeUrl }: { diff: RunDiff; homeUrl: string }) {
  const firstKind = KINDS.find((kind) => diff[kind].length > 0);
  const [kind, setKind] = useState(firstKind ?? 'added');
  const links = diff[kind];
  const segments = KINDS.filter((value) => value !== 'unconfirmed' || diff[value].length > 0).map(
    (value) => ({ value, label: `${KIND_LABELS[value]} · ${formatNumber(diff[value].length)}` }),
  );

  return (
    <>
      <div className="card-body stack">
        {diff.warning && <Notice tone="neutral">{replaceOptionNames(diff.warning)}</Notice>}
        {firstKind && (
          <div>
            <Segmented label="Kind of change" segments={segments} value={kind} onChange={setKind} />
          </div>
        )}
        {kind === 'unconfirmed' && (
          <p className="muted">
            These are missing from this map, but nothing shows that they have left the site.
          </p>
        )}
        {links.length === 0 && (
          <p className="muted">
            {firstKind ? `No URL was ${kind}.` : 'No URL was added, removed or changed.'}
          </p>
        )}
      </div>
      {links.length > 0 && (
        <VirtualList key={kind} label={`${KIND_LABELS[kind]} URLs`} count={links.length}>
          {(index) => {
            const link = links[index];
            return (
              <LinkRow link={link && { ...link, detail: describeChange(link) }} homeUrl={homeUrl} />
            );
          }}
        </VirtualList>
      )}
    </>
  );
}
