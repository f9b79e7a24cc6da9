#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/6c245e2b91ba4e81de22dfe72101320e9656ef7c4df7a1998d597df23d8e69d1/contract';
import endContract from '../../snapshots/6c245e2b91ba4e81de22dfe72101320e9656ef7c4df7a1998d597df23d8e69d1/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/6cc890b66dce351422b241d711c0c2243a007319cb2522528f063e25fb80c082/contract';
import startContract from '../../snapshots/6cc890b66dce351422b241d711c0c2243a007319cb2522528f063e25fb80c082/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, primaryKey } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'host_limits',
        columns: [
          col('duration_ms', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
          col('expires_at', 'timestamptz', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('key', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('kind', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('leases', 'jsonb', { codecRef: { codecId: 'pg/jsonb@1' } }),
        ],
        constraints: [primaryKey(['kind', 'key'])],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
