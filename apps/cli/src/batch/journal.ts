import * as z from 'zod';

/** The second name is used if the directory already has a user's file with the first. */
export const URLS_FILES = ['urls.csv', 'mapped-urls.csv'] as const;

const planSchema = z.object({
  /** `rotating` is the first phase of a refresh, while results are moved to previous/. */
  state: z.enum(['rotating', 'running', 'finished']),
  started_at: z.string(),
  /** The id of the server's workspace, or null for local maps. */
  workspace: z.string().nullable(),
  options: z.record(z.string(), z.unknown()),
  /** The name of the file with all URLs. Absent in version 0.1.0. */
  urls_file: z.enum(URLS_FILES).optional(),
  /** True while a retry has unfinished sites. */
  retrying: z.boolean().optional(),
});

/** The configuration and state of the batch in a directory. */
export type StoredPlan = z.infer<typeof planSchema>;

export type Plan = StoredPlan & { urls_file: (typeof URLS_FILES)[number] };

const changesSchema = z.object({
  added: z.int(),
  removed: z.int(),
  changed: z.int(),
  unconfirmed: z.int().default(0),
  unlisted: z.int().default(0),
  baselined: z.int().default(0),
  complete: z.boolean(),
});

const outcomeSchema = z.object({
  type: z.literal('outcome'),
  site: z.string(),
  status: z.enum(['ok', 'partial', 'empty', 'truncated', 'failed']),
  mapped_at: z.string(),
  reason: z.string().optional(),
  truncated_by: z.string().optional(),
  /** Missing for a failure, and in the records of version 0.1.0. */
  coverage: z.string().nullish(),
  message: z.string().optional(),
  urls: z.int().optional(),
  warnings: z.int().optional(),
  /** The size of the result file, used to detect corruption. */
  bytes: z.int().optional(),
  changes: changesSchema.optional(),
  /** The next refresh compares with the previous result instead of this one. */
  keep_earlier: z.boolean().optional(),
  /** The next refresh compares with a baseline instead of a single result. */
  has_baseline: z.boolean().optional(),
  run_id: z.string().optional(),
});

/** The outcome of mapping one site. */
export type Outcome = z.infer<typeof outcomeSchema>;

const requestSchema = z.object({
  type: z.literal('request'),
  idempotency_key: z.string(),
  sites: z.array(z.object({ key: z.string(), typed: z.string() })),
  name: z.string().optional(),
  ceilings: z.object({ limit: z.int(), timeout: z.int() }),
});

/** A `POST /batches` request, journaled before it is sent so that a resume can repeat it. */
export type BatchRequest = z.infer<typeof requestSchema>;

const responseSchema = z.object({
  type: z.literal('answer'),
  idempotency_key: z.string(),
  /** Run ids by site key. Empty if the server rejected the request. */
  runs: z.array(z.tuple([z.string(), z.string()])),
  batch_id: z.string().optional(),
});

/** Marks `sites` as unfinished. */
const retrySchema = z.object({ type: z.literal('retry'), sites: z.array(z.string()) });

const entrySchema = z.discriminatedUnion('type', [
  outcomeSchema,
  requestSchema,
  responseSchema,
  retrySchema,
]);

export type JournalEntry = z.infer<typeof entrySchema>;

export function parsePlan(text: string): StoredPlan | undefined {
  return parseRecord(planSchema, text);
}

/** Skips lines truncated by a crash, so that their work is repeated. */
export function parseJournal(text: string): JournalEntry[] {
  return text.split('\n').flatMap((line) => parseRecord(entrySchema, line) ?? []);
}

/** Returns each site's last outcome: in `retried` if a retry entry follows it. */
export function replay(
  journal: JournalEntry[],
): Record<'finished' | 'retried', Map<string, Outcome>> {
  const finished = new Map<string, Outcome>();
  const retried = new Map<string, Outcome>();
  for (const entry of journal) {
    if (entry.type === 'outcome') {
      finished.set(entry.site, entry);
      retried.delete(entry.site);
    }
    for (const site of entry.type === 'retry' ? entry.sites : []) {
      const outcome = finished.get(site);
      if (outcome) retried.set(site, outcome);
      finished.delete(site);
    }
  }
  return { finished, retried };
}

function parseRecord<Shape>(schema: z.ZodType<Shape>, text: string): Shape | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
