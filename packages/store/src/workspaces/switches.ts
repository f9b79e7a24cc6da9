import type { Database } from '../database/connect.ts';

export const MAPPING_PAUSED = 'mapping_paused';

export async function isMappingPaused(db: Database): Promise<boolean> {
  return (await db.orm.public.Switch.first({ name: MAPPING_PAUSED })) !== null;
}

/** While paused, the API admits no run and workers claim none. Processing runs finish. */
export async function setMappingPaused(db: Database, paused: boolean): Promise<void> {
  const statement = paused
    ? db.raw.sql`INSERT INTO switches (name) VALUES (${MAPPING_PAUSED}) ON CONFLICT DO NOTHING`
    : db.raw.sql`DELETE FROM switches WHERE name = ${MAPPING_PAUSED}`;
  await db.execute(statement.affectedCount().build());
}
