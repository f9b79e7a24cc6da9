#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/2696329db2baa850192477b012b0c80f7d9451c41016484472dd7f534b36018d/contract';
import endContract from '../../snapshots/2696329db2baa850192477b012b0c80f7d9451c41016484472dd7f534b36018d/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/47fa3f4e717052f86fcebd1706137bccbcfa3fa2135f659ee0bb6380df89b6e6/contract';
import startContract from '../../snapshots/47fa3f4e717052f86fcebd1706137bccbcfa3fa2135f659ee0bb6380df89b6e6/contract.json' with { type: 'json' };
import {
  Migration,
  MigrationCLI,
  col,
  fn,
  lit,
  primaryKey,
  sql,
} from '@prisma/orm-postgres/migration';
import { backfills } from './backfills.ts';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      ...this.renameColumn({ schema: 'public', table: 'runs', column: 'sitemaps', to: 'details' }),
      this.dropColumn({ schema: 'public', table: 'runs', column: 'truncated' }),
      this.dropIndex({ schema: 'public', table: 'runs', index: 'runs_batch_8b805930' }),
      this.dropIndex({ schema: 'public', table: 'runs', index: 'runs_same_request_e17309dc' }),
      this.createTable({
        schema: 'public',
        table: 'change_chunks',
        columns: [
          col('count', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('created_at', 'timestamptz', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('data', 'bytea', { notNull: true, codecRef: { codecId: 'pg/bytea@1' } }),
          col('first_index', 'int8', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('monitor_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('site', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['monitor_id', 'first_index'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'monitor_checks',
        columns: [
          col('added', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('baselined', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('batch_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('changed', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('completed_at', 'timestamptz', { codecRef: { codecId: 'pg/timestamptz-date@1' } }),
          col('created_at', 'timestamptz', {
            notNull: true,
            default: fn(sql`now()`),
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('error_code', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('failed_sites', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('first_change', 'int8', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('idempotency_key', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('incomplete_sites', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('last_error', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('mapped_sites', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('monitor_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('newly_failing', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('number', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('removed', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('scheduled_for', 'timestamptz', { codecRef: { codecId: 'pg/timestamptz-date@1' } }),
          col('status', 'text', {
            notNull: true,
            default: lit('processing'),
            codecRef: { codecId: 'pg/text@1' },
          }),
          col('total', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
          col('unconfirmed', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'monitor_sites',
        columns: [
          col('baseline', 'bytea', { codecRef: { codecId: 'pg/bytea@1' } }),
          col('gaps', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease_expires_at', 'timestamptz', {
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('message', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('monitor_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('position', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('run_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('seed', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('status', 'text', {
            notNull: true,
            default: lit('new'),
            codecRef: { codecId: 'pg/text@1' },
          }),
          col('total', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'monitors',
        columns: [
          col('change_count', 'int8', {
            notNull: true,
            default: lit('0'),
            codecRef: { codecId: 'pg/int8number@1' },
          }),
          col('config', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('created_at', 'timestamptz', {
            notNull: true,
            default: fn(sql`now()`),
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('cron', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('idempotency_key', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('name', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('next_check_at', 'timestamptz', { codecRef: { codecId: 'pg/timestamptz-date@1' } }),
          col('request_hash', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('secret_headers', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('timezone', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('updated_at', 'timestamptz', {
            notNull: true,
            default: fn(sql`now()`),
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('webhook_url', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('workspace_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'workers',
        columns: [
          col('expires_at', 'timestamptz', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1' },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('queue_error', 'text', { codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.addColumn({
        schema: 'public',
        table: 'api_keys',
        column: col('replaced', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'batches',
        column: col('config', 'json', { codecRef: { codecId: 'pg/json@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'batches',
        column: col('name', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'ledger',
        column: col('url', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('batch_index', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('complete', 'bool', { codecRef: { codecId: 'pg/bool@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('large_details', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('link_count', 'int4', {
          notNull: true,
          default: lit(0),
          codecRef: { codecId: 'pg/int4@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'runs',
        column: col('outcome', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'webhooks',
        column: col('check_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'webhooks',
        column: col('type', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      ...backfills,
      this.addUnique({
        schema: 'public',
        table: 'monitor_checks',
        constraint: 'monitor_checks_monitor_id_number_key',
        columns: ['monitor_id', 'number'],
      }),
      this.addUnique({
        schema: 'public',
        table: 'monitors',
        constraint: 'monitors_workspace_id_idempotency_key_key',
        columns: ['workspace_id', 'idempotency_key'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'change_chunks',
        index: 'change_chunks_created_at_idx_225d8c0f',
        columns: ['created_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitor_checks',
        index: 'monitor_checks_active_c0461007',
        columns: ['monitor_id'],
        extras: { where: sql`(status = 'processing')`, unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitor_checks',
        index: 'monitor_checks_batch_id_idx_49ba28fa',
        columns: ['batch_id'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitor_sites',
        index: 'monitor_sites_monitor_id_position_idx_3cc05197',
        columns: ['monitor_id', 'position'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitor_sites',
        index: 'monitor_sites_waiting_61702bea',
        columns: ['monitor_id'],
        extras: { where: sql`(run_id IS NOT NULL)` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitors',
        index: 'monitors_next_check_at_idx_5d29d781',
        columns: ['next_check_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'monitors',
        index: 'monitors_workspace_id_created_at_idx_3f0db799',
        columns: ['workspace_id', 'created_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'runs',
        index: 'runs_batch_f7e94af0',
        columns: ['batch_id', 'status', 'outcome', 'batch_index'],
        extras: { where: sql`(batch_id IS NOT NULL)` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'runs',
        index: 'runs_outcome_d123796f',
        columns: ['workspace_id', 'outcome', 'position'],
        extras: { where: sql`(outcome IS NOT NULL)` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'runs',
        index: 'runs_same_request_41784a27',
        columns: ['request_hash', 'complete', 'position'],
        extras: { where: sql`(status = 'completed')` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'webhooks',
        index: 'webhooks_check_id_idx_5496c74b',
        columns: ['check_id'],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'change_chunks',
        foreignKey: {
          name: 'change_chunks_monitor_id_fkey',
          columns: ['monitor_id'],
          references: { schema: 'public', table: 'monitors', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'monitor_checks',
        foreignKey: {
          name: 'monitor_checks_batch_id_fkey',
          columns: ['batch_id'],
          references: { schema: 'public', table: 'batches', columns: ['id'] },
          onDelete: 'setNull',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'monitor_checks',
        foreignKey: {
          name: 'monitor_checks_monitor_id_fkey',
          columns: ['monitor_id'],
          references: { schema: 'public', table: 'monitors', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'monitor_sites',
        foreignKey: {
          name: 'monitor_sites_monitor_id_fkey',
          columns: ['monitor_id'],
          references: { schema: 'public', table: 'monitors', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'monitors',
        foreignKey: {
          name: 'monitors_workspace_id_fkey',
          columns: ['workspace_id'],
          references: { schema: 'public', table: 'workspaces', columns: ['id'] },
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'webhooks',
        foreignKey: {
          name: 'webhooks_check_id_fkey',
          columns: ['check_id'],
          references: { schema: 'public', table: 'monitor_checks', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
