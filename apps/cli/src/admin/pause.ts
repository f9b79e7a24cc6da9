import { setMappingPaused } from '@mapmill/store';
import { withDatabase } from './database.ts';

export async function setPaused(paused: boolean): Promise<void> {
  await withDatabase((db) => setMappingPaused(db, paused));
  process.stdout.write(
    paused
      ? 'Mapping is paused: new runs get ENGINE_UNAVAILABLE, and pending ones wait.\n'
      : 'Mapping is on.\n',
  );
}
