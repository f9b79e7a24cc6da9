import { CHANGE_RETENTION_DAYS, type Monitor } from '@mapmill/contracts';
import { useSearchFields } from '../app/use-search-fields.ts';
import { Card } from '../design/card.tsx';
import { Field } from '../design/field.tsx';
import { formatExactDateTime } from '../text/times.ts';
import { formatShortUrl } from '../text/urls.ts';
import { describeChangeCounts, getHomeUrl } from './check-summary.tsx';
import { FeedDownload } from './feed-download.tsx';
import { FeedList } from './feed-list.tsx';
import { useFeed, useRecentChecks } from './monitor-queries.ts';

/** Shows the feed, filtered by the `site` and `check` query parameters. */
export function FeedCard({ monitor }: { monitor: Monitor }) {
  const { fields, update } = useSearchFields();
  const site = fields.get('site') || undefined;
  const checkId = fields.get('check') || undefined;
  const filter = { site, check_id: checkId };
  const feed = useFeed(monitor.id, monitor.last_check, filter);

  const siteChoices = (monitor.sites ?? []).map(({ url }) => ({
    value: url,
    label: formatShortUrl(url),
  }));
  const checkChoices = (useRecentChecks(monitor).data?.checks ?? []).flatMap((check) => {
    const counts = describeChangeCounts(check);
    const label = `${formatExactDateTime(check.created_at)} · ${counts}`;
    return counts ? { value: check.id, label } : [];
  });
  const hasSiteFilter = siteChoices.length > 1 || site !== undefined;
  const hasCheckFilter = checkChoices.length > 0 || checkId !== undefined;

  return (
    <Card
      title="Changes"
      note={`newest first, kept for ${CHANGE_RETENTION_DAYS} days`}
      actions={<FeedDownload monitorId={monitor.id} filter={filter} />}
    >
      {(hasSiteFilter || hasCheckFilter) && (
        <div className="card-body field-grid">
          {hasSiteFilter && (
            <FilterSelect
              label="Site"
              choices={[{ value: '', label: 'All sites' }, ...siteChoices]}
              value={site}
              onChange={(value) => update({ site: value })}
            />
          )}
          {hasCheckFilter && (
            <FilterSelect
              label="Check"
              choices={[{ value: '', label: 'All checks' }, ...checkChoices]}
              value={checkId}
              onChange={(value) => update({ check: value })}
            />
          )}
        </div>
      )}
      <FeedList
        key={`${site} ${checkId}`}
        feed={feed}
        homeUrl={getHomeUrl(monitor)}
        emptyText={
          site || checkId
            ? 'No change matches the filters.'
            : 'No change has been reported yet. A site’s first map is its baseline.'
        }
      />
    </Card>
  );
}

interface FilterSelectProps {
  label: string;
  choices: { value: string; label: string }[];
  /** May be absent from `choices`, such as a removed site or an old check. */
  value: string | undefined;
  onChange: (value: string) => void;
}

function FilterSelect({ label, choices, value = '', onChange }: FilterSelectProps) {
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onChange(event.target.value)}>
          {choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
          {!choices.some((choice) => choice.value === value) && <option>{value}</option>}
        </select>
      )}
    </Field>
  );
}
