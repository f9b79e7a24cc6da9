import { randomBytes, randomUUID } from 'node:crypto';
import { createValidationError } from '@mapmill/contracts';
import type { Database, Queryable } from '../database/connect.ts';
import { isUniqueViolation } from '../database/errors.ts';

/** The workspace created at first startup, and the default of admin commands. */
export const FIRST_WORKSPACE = 'default';

/** After a rotation, webhooks are also signed with the previous secret for this long. */
const SECRET_OVERLAP_HOURS = 24;

export interface Workspace {
  id: string;
  name: string;
  metered: boolean;
  balanceMillis: number;
  runCount: number;
  defaultProxyPlan: string;
  concurrency: number | null;
  webhookSecret: string;
  createdAt: Date;
}

export type WorkspaceChanges = Partial<
  Pick<Workspace, 'metered' | 'defaultProxyPlan' | 'concurrency' | 'webhookSecret'>
>;

export function generateWebhookSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

export async function createWorkspace(
  db: Queryable,
  name: string,
  settings: WorkspaceChanges = {},
): Promise<Workspace> {
  try {
    const row = { id: randomUUID(), name, webhookSecret: generateWebhookSecret(), ...settings };
    return await db.orm.public.Workspace.create(row);
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    throw createValidationError([{ field: '', message: `A workspace named "${name}" exists.` }]);
  }
}

export async function listWorkspaces(db: Database): Promise<Workspace[]> {
  return db.orm.public.Workspace.orderBy((workspace) => workspace.createdAt.asc()).all();
}

export function findWorkspace(
  db: Queryable,
  by: { id: string } | { name: string },
): Promise<Workspace | null> {
  return db.orm.public.Workspace.where(by).first();
}

export async function updateWorkspace(
  db: Database,
  id: string,
  changes: WorkspaceChanges,
): Promise<void> {
  await db.transaction(async (tx) => {
    if (changes.webhookSecret) {
      await tx.execute(
        tx.raw.sql`
          UPDATE workspaces SET previous_webhook_secret = webhook_secret,
            previous_webhook_secret_expires_at = now() + ${SECRET_OVERLAP_HOURS}::int * interval '1 hour'
          WHERE id = ${id}::uuid`
          .affectedCount()
          .build(),
      );
    }
    await tx.orm.public.Workspace.where({ id }).updateAndCount(changes);
  });
}
