#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/6c0e35a4d39d7923868403adccee2f7b0451ca4e7b9b2b35f0789b47cd324399/contract';
import endContract from '../../snapshots/6c0e35a4d39d7923868403adccee2f7b0451ca4e7b9b2b35f0789b47cd324399/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/802a0c1c3e22f12ae36ff9428875e7171158d6f784c95a4a8df5c7767e3d0d85/contract';
import startContract from '../../snapshots/802a0c1c3e22f12ae36ff9428875e7171158d6f784c95a4a8df5c7767e3d0d85/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, lit, primaryKey, sql } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.dropIndex({ schema: 'public', table: 'runs', index: 'runs_pending_single_9cb21d2f' }),
      this.createTable({
        schema: 'public',
        table: 'checkpoint_chunks',
        columns: [
          col('data', 'bytea', { notNull: true, codecRef: { codecId: 'pg/bytea@1' } }),
          col('index', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('run_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
        ],
        constraints: [primaryKey(['run_id', 'index'])],
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('checkpoint_epoch', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('checkpoint_length', 'int4', {
          notNull: true,
          default: lit(0),
          codecRef: { codecId: 'pg/int4@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('elapsed_ms', 'int4', {
          notNull: true,
          default: lit(0),
          codecRef: { codecId: 'pg/int4@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('is_long', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('is_resumed', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('stop_requested', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.createIndex({
        schema: 'public',
        table: 'runs',
        index: 'runs_due_batched_39b965ae',
        columns: ['workspace_id', 'is_long', 'position'],
        extras: { where: sql`(status = 'pending' AND batch_id IS NOT NULL)` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'runs',
        index: 'runs_due_single_afa3d10d',
        columns: ['workspace_id', 'is_long', 'position'],
        extras: { where: sql`(status = 'pending' AND batch_id IS NULL)` },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'checkpoint_chunks',
        foreignKey: {
          name: 'checkpoint_chunks_run_id_fkey',
          columns: ['run_id'],
          references: { schema: 'public', table: 'runs', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
