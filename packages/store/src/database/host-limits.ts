// Each function is one statement on the database's clock, so it needs no session and no clock
// synchronisation. The rows expire within a minute, so their commits do not wait for the disk.
import type { Database } from './connect.ts';
import { INT, TEXT } from './sql-types.ts';

/** The payload is a `HostPause` as JSON. */
export const HOST_PAUSED_CHANNEL = 'mapmill_host_paused';

export interface HostPause {
  key: string;
  durationMs: number;
}

interface LeaseRequest {
  holderId: string;
  requestedCount: number;
  activeCount: number;
  ttlMs: number;
  /** The limit for all holders together. */
  maxCount: number;
}

/** Reserves the next start time in the schedule of `key` and `intervalMs`. Returns the delay in ms. */
export async function reserveHostStart(
  db: Database,
  key: string,
  intervalMs: number,
): Promise<number> {
  const roundedMs = Math.ceil(intervalMs);
  const [row] = await db.query(
    db.raw.sql`
      INSERT INTO host_limits (kind, key, expires_at)
      SELECT 'start', ${`${roundedMs} ${key}`}::text, clock_timestamp() + ${roundedMs}::int * interval '1 ms'
      FROM set_config('synchronous_commit', 'off', true)
      ON CONFLICT (kind, key) DO UPDATE
      SET expires_at = greatest(host_limits.expires_at, clock_timestamp()) + ${roundedMs}::int * interval '1 ms'
      RETURNING ceil(extract(epoch FROM expires_at - clock_timestamp()) * 1000)::int AS remaining_ms`
      .returnsRow({ remaining_ms: INT })
      .build(),
  );
  return Math.max(0, (row?.remaining_ms ?? 0) - roundedMs);
}

/**
 * Creates, renews or releases a lease on connections to a host, and returns the number granted: at
 * most an equal share of `maxCount`, and at most what the other unexpired leases leave.
 */
export async function leaseHostConnections(
  db: Database,
  key: string,
  { holderId, requestedCount, activeCount, ttlMs, maxCount }: LeaseRequest,
): Promise<number> {
  // The subquery reads the locked row, so concurrent calls see each other's leases.
  const [row] = await db.query(
    db.raw.sql`
      WITH lease AS (
        SELECT ${holderId}::text AS id, jsonb_build_object(
          'granted', least(${requestedCount}::int, ${maxCount}::int), 'active', ${activeCount}::int,
          'expires_at', now() + ${requestedCount > 0 ? ttlMs : 0}::int * interval '1 ms') AS value
        FROM set_config('synchronous_commit', 'off', true)
      )
      INSERT INTO host_limits (kind, key, leases, expires_at)
      SELECT 'connections', ${key}::text, jsonb_build_object(id, value), now() + ${ttlMs}::int * interval '1 ms'
      FROM lease
      ON CONFLICT (kind, key) DO UPDATE SET expires_at = excluded.expires_at, leases = (
        SELECT others.leases || jsonb_build_object(lease.id, lease.value || jsonb_build_object(
          'granted', greatest(0, least(
            ${requestedCount}::int, ${maxCount}::int / (others.holder_count + 1), ${maxCount}::int - others.used_count))))
        FROM lease, LATERAL (
          SELECT coalesce(jsonb_object_agg(other.key, other.value), '{}') AS leases, count(*) AS holder_count,
            coalesce(sum(greatest((other.value->>'granted')::int, (other.value->>'active')::int)), 0) AS used_count
          FROM jsonb_each(host_limits.leases) AS other
          WHERE other.key <> lease.id AND (other.value->>'expires_at')::timestamptz > clock_timestamp()
        ) AS others)
      RETURNING (leases->${holderId}::text->>'granted')::int AS granted_count`
      .returnsRow({ granted_count: INT })
      .build(),
  );
  return row?.granted_count ?? 0;
}

/** Notifies every worker of a pause, and stores it for `ttlMs` for the workers that connect later. */
export async function publishHostPause(
  db: Database,
  pause: HostPause,
  ttlMs: number,
): Promise<void> {
  await db.execute(
    db.raw.sql`
      INSERT INTO host_limits (kind, key, duration_ms, expires_at)
      SELECT 'pause', ${pause.key}::text, ${pause.durationMs}::int, now() + ${ttlMs}::int * interval '1 ms'
      FROM set_config('synchronous_commit', 'off', true), pg_notify(${HOST_PAUSED_CHANNEL}, ${JSON.stringify(pause)})
      ON CONFLICT (kind, key) DO UPDATE
      SET duration_ms = excluded.duration_ms, expires_at = excluded.expires_at
      WHERE excluded.expires_at > host_limits.expires_at`
      .affectedCount()
      .build(),
  );
}

/** The stored pauses, each with the time until its `ttlMs` ends. */
export async function listHostPauses(
  db: Database,
): Promise<(HostPause & { remainingMs: number })[]> {
  const rows = await db.query(
    db.raw.sql`
      SELECT key, duration_ms, ceil(extract(epoch FROM expires_at - now()) * 1000)::int AS remaining_ms
      FROM host_limits WHERE kind = 'pause' AND expires_at > now()`
      .returnsRow({ key: TEXT, duration_ms: INT, remaining_ms: INT })
      .build(),
  );
  return rows.map((row) => ({
    key: row.key,
    durationMs: row.duration_ms,
    remainingMs: row.remaining_ms,
  }));
}
