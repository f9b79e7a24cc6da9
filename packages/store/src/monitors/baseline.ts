import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { constants, createGunzip, createGzip } from 'node:zlib';
import type { Database } from '../database/connect.ts';
import { nullable, TEXT } from '../database/sql-types.ts';
import { toCursor } from './cursor.ts';

const LINKS_PER_LINE = 2000;

/** Links with their metadata. `@mapmill/results` defines the fields. */
export interface BaselinePart {
  facts: object;
  links: object[];
}

// A baseline is gzipped NDJSON. Each part is a metadata line followed by lines with arrays of
// links, so that encoding and decoding a large baseline does not block the event loop.

export function encodeBaseline(parts: readonly BaselinePart[]): Promise<Buffer> {
  function* serializeParts(): Generator<string> {
    for (const { facts, links } of parts) {
      yield `${JSON.stringify(facts)}\n`;
      for (let start = 0; start < links.length; start += LINKS_PER_LINE) {
        yield `${JSON.stringify(links.slice(start, start + LINKS_PER_LINE))}\n`;
      }
    }
  }
  return buffer(
    Readable.from(serializeParts()).pipe(createGzip({ level: constants.Z_BEST_SPEED })),
  );
}

/** Empty for a site that has not been mapped, or is no longer monitored. */
export async function readBaseline<Part extends BaselinePart>(
  db: Database,
  siteId: string,
): Promise<Part[]> {
  const [row] = await db.query(
    db.raw
      .sql`SELECT encode(baseline, 'base64') AS data FROM monitor_sites WHERE id = ${siteId}::uuid`
      .returnsRow({ data: nullable(TEXT) })
      .build(),
  );
  if (!row?.data) return [];

  const parts: BaselinePart[] = [];
  const input = createGunzip().end(Buffer.from(row.data, 'base64'));
  for await (const line of createInterface({ input })) {
    const value = JSON.parse(line) as object;
    if (Array.isArray(value)) parts.at(-1)?.links.push(...(value as object[]));
    else parts.push({ facts: value, links: [] });
  }
  return parts as Part[];
}

/**
 * Returns a monitor's sites and its feed's last cursor, or undefined if it does not exist.
 * Baselines that are read afterwards include every change up to that cursor.
 */
export async function findMonitoredSites(db: Database, workspaceId: string, monitorId: string) {
  const monitor = await db.orm.public.Monitor.where({ id: monitorId, workspaceId })
    .select('changeCount')
    .include('sites', (sites) =>
      sites.select('id', 'url', 'unconfirmed').orderBy((site) => site.position.asc()),
    )
    .first();
  if (!monitor) return undefined;
  return { sites: monitor.sites, cursor: toCursor(monitorId, monitor.changeCount) };
}
