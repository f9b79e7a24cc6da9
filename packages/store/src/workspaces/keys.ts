import { randomUUID } from 'node:crypto';
import { SCOPES, type ApiKey, type CreatedKey, type Scope } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { hashToken, generateToken } from './tokens.ts';

const PREFIX_LENGTH = 9;

export interface NewKey {
  workspaceId: string;
  name: string;
  scopes: readonly Scope[];
  /** The value of MAPMILL_BOOTSTRAP_KEY. */
  configuredSecret?: string | undefined;
}

export async function createKey(
  db: Queryable,
  { workspaceId, name, scopes, configuredSecret }: NewKey,
): Promise<CreatedKey> {
  const key = configuredSecret ?? `mm_${generateToken()}`;
  const row = await db.orm.public.ApiKey.create({
    id: randomUUID(),
    workspaceId,
    name,
    // A configured secret may have low entropy, so no prefix is stored.
    prefix: configuredSecret ? '' : key.slice(0, PREFIX_LENGTH),
    hash: hashToken(key),
    scopes: [...scopes],
    fromSetting: configuredSecret !== undefined,
  });
  return { ...toApiKey(row), key };
}

export async function listKeys(db: Database, workspaceId: string): Promise<ApiKey[]> {
  const rows = await db.orm.public.ApiKey.where({ workspaceId })
    .orderBy((key) => key.createdAt.desc())
    .all();
  return rows.map(toApiKey);
}

export async function findKey(
  db: Database,
  by: { id: string; workspaceId?: string },
): Promise<ApiKey | undefined> {
  const row = await db.orm.public.ApiKey.where(by).first();
  return row ? toApiKey(row) : undefined;
}

/** Permanently revokes the key and its sessions. Idempotent. */
export async function revokeKey(db: Database, id: string): Promise<void> {
  const key = db.orm.public.ApiKey.where({ id });
  await key.where({ revokedAt: null }).updateAndCount({ revokedAt: new Date() });
  await key.updateAndCount({ replaced: false });
}

interface KeyRow {
  id: string;
  name: string;
  prefix: string;
  scopes: readonly string[];
  createdAt: Date;
  revokedAt: Date | null;
}

function toApiKey(row: KeyRow): ApiKey {
  return {
    id: row.id,
    name: row.name,
    prefix: row.prefix,
    scopes: SCOPES.filter((scope) => row.scopes.includes(scope)),
    created_at: row.createdAt.toISOString(),
    revoked_at: row.revokedAt?.toISOString() ?? null,
  };
}
