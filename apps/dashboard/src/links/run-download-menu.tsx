import { DownloadMenu } from '../design/download-menu.tsx';
import { useSession } from '../session/session.ts';

const FORMATS = [
  { format: 'json', label: 'JSON', hint: 'The complete result' },
  { format: 'csv', label: 'CSV', hint: 'For a spreadsheet' },
  { format: 'txt', label: 'Text', hint: 'One URL per line' },
];

export function RunDownloadMenu({ runId }: { runId: string }) {
  const { client } = useSession();
  return (
    <DownloadMenu
      size="small"
      path={`/runs/${runId}/export`}
      formats={FORMATS}
      verify={() => client.runs.links(runId, { limit: 1 })}
    />
  );
}
