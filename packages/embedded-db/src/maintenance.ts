import type { Bridge } from './bridge.ts';

const VACUUM_INTERVAL_MS = 5000;
const CHECKPOINT_INTERVAL_MS = 30_000;

// A threshold like autovacuum's. One table at a time, because VACUUM blocks every client.
const TABLE_TO_VACUUM = `
  SELECT relid::regclass::text FROM pg_stat_user_tables
  WHERE greatest(n_dead_tup, n_mod_since_analyze) > 500 + n_live_tup / 5
  ORDER BY coalesce(last_vacuum, '-infinity') LIMIT 1`;

/**
 * Runs VACUUM and CHECKPOINT, since PGlite has no background processes. Returns a stop function.
 */
export function startMaintenance(bridge: Bridge): () => void {
  const vacuumNextTable = async () => {
    const table = await bridge.run(TABLE_TO_VACUUM);
    if (table) await bridge.run(`VACUUM (ANALYZE) ${table}`);
  };
  const timers = [
    setInterval(() => void vacuumNextTable(), VACUUM_INTERVAL_MS),
    setInterval(() => void bridge.run('CHECKPOINT'), CHECKPOINT_INTERVAL_MS),
  ];
  return () => timers.forEach(clearInterval);
}
