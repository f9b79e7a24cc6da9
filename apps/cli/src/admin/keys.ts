import { createKeySchema, SCOPES, validate } from '@mapmill/contracts';
import { createKey, findKey, listKeys, revokeKey } from '@mapmill/store';
import * as z from 'zod';
import { UsageError } from '../failure.ts';
import { withDatabase } from './database.ts';
import { formatTable } from '../table.ts';
import { sanitizeText } from '../terminal.ts';
import { requireWorkspace } from './find-workspace.ts';
import { printOutput } from './print.ts';

export interface KeyFlags {
  workspace: string;
  name?: string;
  scopes?: string;
  json?: boolean;
}

export async function createKeyCommand(flags: KeyFlags): Promise<void> {
  const scopes = flags.scopes?.split(/[\s,]+/).filter(Boolean) ?? SCOPES;
  const request = validate(createKeySchema, { name: flags.name, scopes });
  const created = await withDatabase(async (db) => {
    const workspace = await requireWorkspace(db, flags.workspace);
    return createKey(db, { workspaceId: workspace.id, ...request });
  });
  // Only the key goes to stdout, for `KEY=$(mapmill keys create)`.
  printOutput(flags, created, `${created.key}\n`);
  if (!flags.json) process.stderr.write(`Created key ${created.id}. It cannot be shown again.\n`);
}

export async function listKeysCommand(flags: KeyFlags): Promise<void> {
  const keys = await withDatabase(async (db) =>
    listKeys(db, (await requireWorkspace(db, flags.workspace)).id),
  );
  const rows = keys.map((key) => [
    key.id,
    key.name,
    key.prefix && `${key.prefix}…`,
    key.created_at.slice(0, 10),
    key.revoked_at ? 'revoked' : 'active',
    key.scopes.length === SCOPES.length ? 'all' : key.scopes.join(','),
  ]);
  printOutput(flags, keys, formatTable(['ID', 'NAME', 'KEY', 'CREATED', 'STATE', 'SCOPES'], rows));
}

export function revokeKeyCommand(id: string): Promise<void> {
  return withDatabase(async (db) => {
    const key = z.uuid().safeParse(id).success && (await findKey(db, { id }));
    if (!key) throw new UsageError('No key has that id. See `mapmill keys list`.');
    await revokeKey(db, id);
    process.stdout.write(`Revoked "${sanitizeText(key.name)}".\n`);
  });
}
