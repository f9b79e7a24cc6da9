import type { Database, Queryable } from '../database/connect.ts';
import { BOOLEAN } from '../database/sql-types.ts';

/** A template tag for a raw SQL condition on a row of `runs`. */
export function createConditionTag(db: Queryable) {
  return (...template: Parameters<Database['raw']['sql']>) =>
    db.raw.sql(...template).returns(BOOLEAN);
}

export type RunCondition = ReturnType<ReturnType<typeof createConditionTag>>;

/** True for the runs with these ids, which must be UUIDs. */
export function buildIdCondition(db: Database, ids: readonly string[]): RunCondition {
  return createConditionTag(db)`id = ANY (${`{${ids.join()}}`}::uuid[])`;
}
