import { SCOPES } from '@mapmill/contracts';
import type { Database, Transaction } from '../database/connect.ts';
import { createKey, type NewKey } from './keys.ts';
import { hashToken } from './tokens.ts';
import { createWorkspace, findWorkspace, FIRST_WORKSPACE, type Workspace } from './workspaces.ts';

export type BootstrapKey =
  /**
   * The key was generated. Only its hash is stored, so this is the only time that it is available.
   */
  | { state: 'created'; secret: string }
  /**
   * `chosen`: MAPMILL_BOOTSTRAP_KEY is valid. `revoked`: it was revoked manually. `existing`: it is
   * unset, and a key exists.
   */
  | { state: 'chosen' | 'revoked' | 'existing' };

/**
 * Creates the first workspace and its key if missing. `configuredSecret` replaces the previous one.
 */
export function ensureBootstrapKey(
  db: Database,
  configuredSecret: string | undefined,
): Promise<BootstrapKey> {
  return db.transaction(async (tx) => {
    const { id: workspaceId } = await lockFirstWorkspace(tx);
    const newKey = { workspaceId, name: 'Bootstrap key', scopes: SCOPES };
    if (configuredSecret) return applyConfiguredKey(tx, { ...newKey, configuredSecret });

    if (await tx.orm.public.ApiKey.where({ workspaceId }).first()) return { state: 'existing' };
    return { state: 'created', secret: (await createKey(tx, newKey)).key };
  });
}

async function applyConfiguredKey(
  tx: Transaction,
  newKey: NewKey & { configuredSecret: string },
): Promise<BootstrapKey> {
  const { ApiKey, Session } = tx.orm.public;
  const hash = hashToken(newKey.configuredSecret);
  const existing = await ApiKey.where({ hash }).first();
  // A manually revoked key may have leaked, so it stays revoked and the active key stays valid.
  if (existing?.revokedAt && !existing.replaced) return { state: 'revoked' };

  await ApiKey.where({ fromSetting: true, revokedAt: null })
    .where((key) => key.hash.neq(hash))
    .updateAndCount({ revokedAt: new Date(), replaced: true });
  if (!existing) {
    await createKey(tx, newKey);
  } else if (existing.replaced) {
    await Session.where({ keyId: existing.id }).deleteAndCount();
    await ApiKey.where({ hash }).updateAndCount({ revokedAt: null, replaced: false });
  }
  return { state: 'chosen' };
}

/** Returns the first workspace, creating it if it does not exist. */
export function ensureBootstrapWorkspace(db: Database): Promise<Workspace> {
  return db.transaction(lockFirstWorkspace);
}

// An advisory lock serialises concurrent startups; unlike a row lock, it needs no existing row.
async function lockFirstWorkspace(tx: Transaction): Promise<Workspace> {
  await tx.execute(
    tx.raw.sql`SELECT pg_advisory_xact_lock(hashtext('mapmill bootstrap'))`.affectedCount().build(),
  );
  const existing = await findWorkspace(tx, { name: FIRST_WORKSPACE });
  return existing ?? createWorkspace(tx, FIRST_WORKSPACE);
}
