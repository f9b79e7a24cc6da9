#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/6c245e2b91ba4e81de22dfe72101320e9656ef7c4df7a1998d597df23d8e69d1/contract';
import startContract from '../../snapshots/6c245e2b91ba4e81de22dfe72101320e9656ef7c4df7a1998d597df23d8e69d1/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/e87d560dcdf22ad609abd71396733a1e4e853c3f7d8feaaaef6dfe041dd914d3/contract';
import endContract from '../../snapshots/e87d560dcdf22ad609abd71396733a1e4e853c3f7d8feaaaef6dfe041dd914d3/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, rawSql } from '@prisma/orm-postgres/migration';

function defineBackfill(id: string, label: string, sql: string) {
  return rawSql({
    id: `backfill.${id}`,
    label,
    operationClass: 'data',
    target: { id: 'postgres' },
    precheck: [],
    execute: [{ description: label, sql }],
    postcheck: [],
  });
}

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.addColumn({
        schema: 'public',
        table: 'ledger',
        column: col('monitor_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'ledger',
        column: col('monitor_name', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'monitor_sites',
        column: col('alerts', 'json', { codecRef: { codecId: 'pg/json@1' } }),
      }),
      defineBackfill(
        'monitor_charges',
        'Name the monitor in the charges for the runs of retained checks',
        `UPDATE ledger SET monitor_id = monitors.id, monitor_name = coalesce(monitors.name, (
          SELECT seed FROM monitor_sites WHERE monitor_id = monitors.id ORDER BY position LIMIT 1
        ))
        FROM runs JOIN monitor_checks AS checks USING (batch_id)
          JOIN monitors ON monitors.id = checks.monitor_id
        WHERE ledger.run_id = runs.id AND kind = 'charge' AND retry_of IS NULL`,
      ),
      defineBackfill(
        'cancelled_checks',
        'Mark the completed checks that compared no site as cancelled',
        `UPDATE monitor_checks SET status = 'cancelled'
        WHERE status = 'completed' AND mapped_sites = 0`,
      ),
      defineBackfill(
        'rejected_sites',
        'Reset the sites that a rejected admission marked as failing',
        `UPDATE monitor_sites AS site
        SET status = CASE WHEN baseline IS NULL THEN 'new' ELSE 'ok' END, message = NULL
        WHERE status = 'failing' AND EXISTS (
          SELECT FROM monitor_checks
          WHERE monitor_id = site.monitor_id AND batch_id IS NULL AND last_error = site.message
            AND error_code IN ('INSUFFICIENT_CREDITS', 'CONCURRENCY_LIMIT_REACHED', 'ENGINE_UNAVAILABLE')
        )`,
      ),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
