import { findProxyPlan, nameSchema, defineNumericParameter, validate } from '@mapmill/contracts';
import type { SharedSettings } from '@mapmill/contracts/settings';
import {
  createWorkspace,
  listWorkspaces,
  generateWebhookSecret,
  toCredits,
  updateWorkspace,
  type Workspace,
  type WorkspaceChanges,
} from '@mapmill/store';
import * as z from 'zod';
import { UsageError } from '../failure.ts';
import { withDatabase } from './database.ts';
import { formatTable } from '../table.ts';
import { requireWorkspace } from './find-workspace.ts';
import { printOutput } from './print.ts';

export interface WorkspaceFlags {
  concurrency?: string;
  proxyPlan?: string;
  unmetered?: boolean;
  newWebhookSecret?: boolean;
  json?: boolean;
}

const concurrencySchema = z.object({
  '--concurrency': defineNumericParameter(z.int().min(1).max(10_000)),
});

export async function listWorkspacesCommand(flags: WorkspaceFlags): Promise<void> {
  const workspaces = await withDatabase(listWorkspaces);
  printOutput(flags, workspaces.map(toJson), formatWorkspaceTable(workspaces));
}

export async function createWorkspaceCommand(
  nameArgument: string,
  flags: WorkspaceFlags,
): Promise<void> {
  const { name } = validate(z.object({ name: nameSchema }), { name: nameArgument });
  const workspace = await withDatabase((db, settings) =>
    createWorkspace(db, name, toChanges(flags, settings)),
  );
  printOutput(flags, toJson(workspace), formatWorkspaceTable([workspace]));
}

export async function updateWorkspaceCommand(name: string, flags: WorkspaceFlags): Promise<void> {
  const workspace = await withDatabase(async (db, settings) => {
    const changes = toChanges(flags, settings);
    if (Object.keys(changes).length === 0) {
      throw new UsageError('Nothing to change. See `mapmill workspaces set --help`.');
    }
    const before = await requireWorkspace(db, name);
    await updateWorkspace(db, before.id, changes);
    return { ...before, ...changes };
  });
  printOutput(flags, toJson(workspace), formatWorkspaceTable([workspace]));
}

function toChanges(flags: WorkspaceFlags, { proxyPlans }: SharedSettings): WorkspaceChanges {
  const changes: WorkspaceChanges = {};
  if (flags.concurrency === 'default') {
    changes.concurrency = null;
  } else if (flags.concurrency !== undefined) {
    const parsed = validate(concurrencySchema, { '--concurrency': flags.concurrency });
    changes.concurrency = parsed['--concurrency'];
  }
  if (flags.proxyPlan) changes.defaultProxyPlan = findProxyPlan(proxyPlans, flags.proxyPlan).name;
  if (flags.unmetered) changes.metered = false;
  if (flags.newWebhookSecret) changes.webhookSecret = generateWebhookSecret();
  return changes;
}

function toJson(workspace: Workspace) {
  return {
    id: workspace.id,
    name: workspace.name,
    runs: workspace.runCount,
    balance: workspace.metered ? toCredits(workspace.balanceMillis) : null,
    concurrency: workspace.concurrency,
    default_proxy_plan: workspace.defaultProxyPlan,
    created_at: workspace.createdAt.toISOString(),
  };
}

function formatWorkspaceTable(workspaces: Workspace[]): string {
  const rows = workspaces
    .map(toJson)
    .map((workspace) => [
      workspace.id,
      workspace.name,
      workspace.runs,
      workspace.balance ?? 'unmetered',
      workspace.concurrency ?? 'default',
      workspace.default_proxy_plan,
    ]);
  return formatTable(['ID', 'NAME', 'RUNS', 'BALANCE', 'CONCURRENCY', 'PROXY PLAN'], rows);
}
