import { SCOPES, type Scope } from '@mapmill/contracts';
import type { Database } from '../database/connect.ts';
import { TEXT, UUID } from '../database/sql-types.ts';
import { hashToken, generateToken } from './tokens.ts';

/** The authenticated principal of a request. */
export interface Caller {
  keyId: string;
  workspaceId: string;
  scopes: Scope[];
  defaultProxyPlan: string;
}

export function findCallerByKey(db: Database, key: string): Promise<Caller | undefined> {
  return findCaller(db, db.raw.sql`hash = ${hashToken(key)}`);
}

export function findCallerBySession(db: Database, token: string): Promise<Caller | undefined> {
  return findCaller(
    db,
    db.raw.sql`api_keys.id = (
      SELECT key_id FROM sessions WHERE token_hash = ${hashToken(token)} AND expires_at > now()
    )`,
  );
}

// Not cached, so that a revocation takes effect immediately in every process.
async function findCaller(
  db: Database,
  condition: ReturnType<Database['raw']['sql']>,
): Promise<Caller | undefined> {
  const [row] = await db.query(
    db.raw.sql`
      SELECT api_keys.id AS "keyId", workspace_id AS "workspaceId",
        array_to_string(scopes, ' ') AS scopes, default_proxy_plan AS "defaultProxyPlan"
      FROM api_keys JOIN workspaces ON workspaces.id = workspace_id
      WHERE revoked_at IS NULL AND ${condition.returns('pg/bool@1')}`
      .returnsRow({ keyId: UUID, workspaceId: UUID, scopes: TEXT, defaultProxyPlan: TEXT })
      .build(),
  );
  if (!row) return undefined;
  const storedScopes = row.scopes.split(' ');
  return { ...row, scopes: SCOPES.filter((scope) => storedScopes.includes(scope)) };
}

/** Starts a dashboard session for a key, and returns its token. */
export async function createSession(
  db: Database,
  keyId: string,
  lifetimeMs: number,
): Promise<string> {
  const token = generateToken();
  const now = new Date();
  const { Session } = db.orm.public;
  await Session.where((session) => session.expiresAt.lt(now)).deleteAndCount();
  await Session.create({
    tokenHash: hashToken(token),
    keyId,
    expiresAt: new Date(now.getTime() + lifetimeMs),
  });
  return token;
}

export async function deleteSession(db: Database, token: string): Promise<void> {
  await db.orm.public.Session.where({ tokenHash: hashToken(token) }).deleteAndCount();
}
