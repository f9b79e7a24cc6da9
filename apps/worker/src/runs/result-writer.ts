import { completeRuns, type Completion, type Database } from '@mapmill/store';
import { StatementBatcher } from './statement-batcher.ts';

const MAX_BATCHED_SITEMAPS = 100;

/** Stores results. Concurrent small results of a workspace share one statement. */
export class ResultWriter {
  readonly #db: Database;
  readonly #batcher: StatementBatcher<Completion, boolean>;

  constructor(db: Database) {
    this.#db = db;
    this.#batcher = new StatementBatcher((workspaceId, completions) =>
      completeRuns(db, workspaceId, completions),
    );
  }

  /** Returns false if the attempt has lost its lease. */
  async write(completion: Completion): Promise<boolean> {
    const { workspaceId } = completion.attempt;
    const { sitemaps, evidence } = completion.summary;
    const isSmall = !evidence && sitemaps.length <= MAX_BATCHED_SITEMAPS;
    if (isSmall) return this.#batcher.submit(workspaceId, completion);
    // A separate statement, so that a large result does not delay the small ones.
    return (await completeRuns(this.#db, workspaceId, [completion])).includes(true);
  }
}
