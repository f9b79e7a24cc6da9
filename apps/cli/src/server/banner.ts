import { resolve } from 'node:path';
import type { ApiSettings } from '@mapmill/api';
import type { BootstrapKey } from '@mapmill/store';

/** Formats the startup message: URLs, API key and an example request. */
export function formatBanner(origin: string, key: BootstrapKey, settings: ApiSettings): string {
  const { databaseUrl, dataDir } = settings;
  const { lines, bearer } = describeKey(key, settings);
  return [
    '',
    `mapmill is running at ${origin}`,
    '',
    `  API key:   ${lines.join('\n             ')}`,
    `  Dashboard: ${origin}/`,
    `  Reference: ${origin}/docs`,
    ...(databaseUrl ? [] : [`  Data:      ${resolve(dataDir)}`]),
    '',
    'Map a site:',
    '',
    `  curl ${origin}/api/v1/map -H "Authorization: Bearer ${bearer}" ` +
      `-H 'Content-Type: application/json' -d '{"attributes":{"url":"https://example.com"}}'`,
    '',
    '',
  ].join('\n');
}

function describeKey(key: BootstrapKey, settings: ApiSettings) {
  if (key.state === 'created') {
    return { lines: [key.secret, 'Keep it: it is shown only this once.'], bearer: key.secret };
  }
  if (key.state === 'chosen') {
    return { lines: ['the value of MAPMILL_BOOTSTRAP_KEY'], bearer: '$MAPMILL_BOOTSTRAP_KEY' };
  }
  const keyStatus =
    key.state === 'revoked'
      ? 'the value of MAPMILL_BOOTSTRAP_KEY was revoked.'
      : 'shown on the first start.';
  const where = settings.databaseUrl ? ', with the same DATABASE_URL' : '';
  return {
    lines: [`${keyStatus} To make another${where}:`, formatKeyCommand(settings)],
    bearer: '$MAPMILL_API_KEY',
  };
}

/** Uses absolute paths, so that it works from any directory and with any PATH. */
function formatKeyCommand({ databaseUrl, dataDir }: ApiSettings): string {
  const command = [process.execPath, process.argv[1] ?? '', 'keys', 'create'].map(
    quoteShellArgument,
  );
  const environment = databaseUrl
    ? []
    : [`MAPMILL_DATA_DIR=${quoteShellArgument(resolve(dataDir))}`];
  return [...environment, ...command].join(' ');
}

function quoteShellArgument(text: string): string {
  return /^[\w/.@+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
