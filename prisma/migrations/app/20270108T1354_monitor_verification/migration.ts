#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/6c0e35a4d39d7923868403adccee2f7b0451ca4e7b9b2b35f0789b47cd324399/contract';
import startContract from '../../snapshots/6c0e35a4d39d7923868403adccee2f7b0451ca4e7b9b2b35f0789b47cd324399/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/6cc890b66dce351422b241d711c0c2243a007319cb2522528f063e25fb80c082/contract';
import endContract from '../../snapshots/6cc890b66dce351422b241d711c0c2243a007319cb2522528f063e25fb80c082/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, lit } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.dropColumn({ schema: 'public', table: 'monitor_sites', column: 'gaps' }),
      this.addColumn({
        schema: 'public',
        table: 'monitor_checks',
        column: col('unlisted', 'int4', {
          notNull: true,
          default: lit(0),
          codecRef: { codecId: 'pg/int4@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'monitor_checks',
        column: col('warning', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'monitor_sites',
        column: col('revalidation_run_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'monitor_sites',
        column: col('unconfirmed', 'int4', {
          notNull: true,
          default: lit(0),
          codecRef: { codecId: 'pg/int4@1' },
        }),
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
