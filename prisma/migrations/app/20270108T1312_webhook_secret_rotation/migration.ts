#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/2696329db2baa850192477b012b0c80f7d9451c41016484472dd7f534b36018d/contract';
import startContract from '../../snapshots/2696329db2baa850192477b012b0c80f7d9451c41016484472dd7f534b36018d/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/802a0c1c3e22f12ae36ff9428875e7171158d6f784c95a4a8df5c7767e3d0d85/contract';
import endContract from '../../snapshots/802a0c1c3e22f12ae36ff9428875e7171158d6f784c95a4a8df5c7767e3d0d85/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.addColumn({
        schema: 'public',
        table: 'workspaces',
        column: col('previous_webhook_secret', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'workspaces',
        column: col('previous_webhook_secret_expires_at', 'timestamptz', {
          codecRef: { codecId: 'pg/timestamptz-date@1' },
        }),
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
