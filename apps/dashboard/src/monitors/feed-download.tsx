import { DownloadMenu } from '../design/download-menu.tsx';
import { useSession } from '../session/session.ts';
import type { FeedFilter } from './monitor-queries.ts';

const FORMATS = [{ format: 'csv', label: 'CSV', hint: 'The selected changes, for a spreadsheet' }];

export function FeedDownload({ monitorId, filter }: { monitorId: string; filter: FeedFilter }) {
  const { client } = useSession();
  const query = Object.fromEntries(
    Object.entries(filter).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
  return (
    <DownloadMenu
      size="small"
      path={`/monitors/${monitorId}/changes`}
      query={query}
      formats={FORMATS}
      verify={() => client.monitors.changes(monitorId, { ...filter, limit: 1 })}
    />
  );
}
