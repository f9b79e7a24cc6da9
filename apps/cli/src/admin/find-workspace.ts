import {
  ensureBootstrapWorkspace,
  findWorkspace,
  FIRST_WORKSPACE,
  type Database,
  type Workspace,
} from '@mapmill/store';
import * as z from 'zod';
import { UsageError } from '../failure.ts';

export async function requireWorkspace(db: Database, nameOrId: string): Promise<Workspace> {
  // `mapmill keys create` may run before any server has created the first workspace.
  if (nameOrId === FIRST_WORKSPACE) return ensureBootstrapWorkspace(db);

  const isId = z.uuid().safeParse(nameOrId).success;
  const workspace = await findWorkspace(db, isId ? { id: nameOrId } : { name: nameOrId });
  if (workspace) return workspace;
  throw new UsageError(`There is no workspace "${nameOrId}". See \`mapmill workspaces list\`.`);
}
