import { pageQuerySchema, textSchema, validate } from '@mapmill/contracts';
import { grantCredits, readCredits } from '@mapmill/store';
import * as z from 'zod';
import { withDatabase } from './database.ts';
import { formatTable } from '../table.ts';
import { requireWorkspace } from './find-workspace.ts';
import { printOutput } from './print.ts';

const grantSchema = z.object({
  credits: z
    .string()
    .regex(/^-?\d{1,10}(?:\.\d{1,3})?$/, 'must be a number with at most 3 decimals, such as 1000')
    .transform(Number),
  '--note': textSchema.max(500).optional(),
});

export async function grantCreditsCommand(
  name: string,
  amount: string,
  note: string | undefined,
): Promise<void> {
  const { credits } = validate(grantSchema, { credits: amount, '--note': note });
  const balance = await withDatabase(async (db) =>
    grantCredits(db, (await requireWorkspace(db, name)).id, credits, note),
  );
  process.stdout.write(`Balance: ${balance}\n`);
}

export async function showCreditsCommand(
  name: string,
  flags: { page?: string; limit?: string; json?: boolean },
): Promise<void> {
  const paging = validate(pageQuerySchema, { page: flags.page, limit: flags.limit });
  const credits = await withDatabase(async (db) =>
    readCredits(db, (await requireWorkspace(db, name)).id, paging),
  );

  const usage = credits.usage.map((day) => [day.date, day.runs, day.credits]);
  const entries = credits.entries.map((entry) => [
    entry.created_at,
    entry.kind,
    entry.amount,
    entry.run_id ?? entry.note,
    entry.monitor?.name,
  ]);
  const sections = [
    `Balance: ${credits.balance ?? 'unmetered'}\n`,
    usage.length > 0 && formatTable(['DAY', 'RUNS', 'CREDITS'], usage),
    entries.length > 0 &&
      formatTable(['TIME', 'KIND', 'AMOUNT', 'RUN OR NOTE', 'MONITOR'], entries),
    entries.length < credits.total &&
      `Page ${credits.page} of ${Math.ceil(credits.total / credits.limit)}.\n`,
  ];
  printOutput(flags, credits, sections.filter(Boolean).join('\n'));
}
