import {
  batchListSchema,
  batchSchema,
  createBatchSchema,
  createdBatchSchema,
  MAX_URL_LENGTH,
  pageQuerySchema,
  redactCredentials,
  tryParseSeedWithCredentials,
  retriedBatchSchema,
  retryBatchSchema,
  successSchema,
  type CreatedBatch,
} from '@mapmill/contracts';
import { cancelBatch, deleteBatch, findBatch, listBatches } from '@mapmill/store';
import { redactWebhook } from '../account/redact-webhook.ts';
import { createNotFoundError, requireUuid } from '../http/not-found.ts';
import { defineRoute, type Route } from '../http/route.ts';
import { admit, admitRetries, CREATE_ROUTE, rejectReplay } from '../runs/admit.ts';
import type { Services } from '../services.ts';
import { readBatch } from './read-batch.ts';

const MAX_BATCH_BODY_BYTES = 16 * 1024 * 1024;
const MAX_ECHO_LENGTH = 200;

export function createBatchRoutes(services: Services): Route[] {
  const { db } = services;

  return [
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'createBatch',
      path: '/api/v1/batches',
      tag: 'Batches',
      summary: 'Start a map of each URL',
      body: createBatchSchema(services.settings),
      maxBodyBytes: MAX_BATCH_BODY_BYTES,
      responses: { 200: createdBatchSchema },
      async handle(context) {
        const { urls, rejected } = partitionUrls(context.body.urls);
        const { batchId, runIds } = await admit(services, context, {
          urls,
          config: context.body.config,
          isBatch: true,
          name: context.body.name,
          webhookUrl: context.body.webhook?.url,
          distinguishedBy: rejected,
        });
        const { caller, idempotencyKey } = context;
        if (idempotencyKey && batchId && !(await findBatch(db, caller.workspaceId, batchId))) {
          return rejectReplay(services, context, 'batch', batchId);
        }
        return { id: batchId, run_ids: runIds, rejected };
      },
    }),
    defineRoute({
      operation: 'listBatches',
      method: 'get',
      path: '/api/v1/batches',
      access: 'runs:read',
      tag: 'Batches',
      summary: 'List batches, newest first',
      query: pageQuerySchema,
      responses: { 200: batchListSchema },
      async handle({ caller, query }) {
        const list = await listBatches(db, caller.workspaceId, query);
        return { ...list, batches: list.batches.map((batch) => redactWebhook(batch, caller)) };
      },
    }),
    defineRoute({
      operation: 'getBatch',
      method: 'get',
      path: '/api/v1/batches/{id}',
      access: 'runs:read',
      tag: 'Batches',
      summary: "Count a batch's runs by status and by outcome",
      responses: { 200: batchSchema },
      errors: ['BATCH_NOT_FOUND'],
      handle: (context) => readBatch(services, context),
    }),
    defineRoute({
      operation: 'cancelBatch',
      method: 'post',
      path: '/api/v1/batches/{id}/cancel',
      access: 'runs:cancel',
      tag: 'Batches',
      summary: "Cancel a batch's unfinished runs, and refund them",
      responses: { 200: batchSchema.extend(successSchema.shape).meta({ id: 'CancelledBatch' }) },
      errors: ['BATCH_NOT_FOUND'],
      async handle(context) {
        await cancelBatch(db, context.caller.workspaceId, requireUuid('batch', context.id));
        services.dispatch(context.caller.workspaceId);
        return { success: true, ...(await readBatch(services, context)) };
      },
    }),
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'retryBatch',
      path: '/api/v1/batches/{id}/retry',
      access: 'runs:retry',
      tag: 'Batches',
      summary:
        'Retry the sites with these outcomes. Each keeps its result until it has a better one',
      body: retryBatchSchema,
      responses: { 200: retriedBatchSchema },
      errors: [...CREATE_ROUTE.errors, 'BATCH_NOT_FOUND'],
      async handle(context) {
        const { outcomes, config } = context.body;
        const { id: batchId } = await readBatch(services, context);
        const { runIds } = await admitRetries(services, context, { batchId, outcomes }, config);
        return { ...(await readBatch(services, context)), run_ids: runIds };
      },
    }),
    defineRoute({
      operation: 'deleteBatch',
      method: 'delete',
      path: '/api/v1/batches/{id}',
      access: 'runs:delete',
      tag: 'Batches',
      summary: 'Delete a batch and its runs. Unfinished ones are cancelled and refunded first',
      responses: { 202: successSchema },
      errors: ['BATCH_NOT_FOUND'],
      async handle({ caller: { workspaceId }, id }) {
        if (!(await deleteBatch(db, workspaceId, requireUuid('batch', id))))
          throw createNotFoundError('batch', id);
        services.dispatch(workspaceId);
        return { success: true };
      },
    }),
  ];
}

function partitionUrls(items: unknown[]): { urls: string[]; rejected: CreatedBatch['rejected'] } {
  const urls: string[] = [];
  const rejected: CreatedBatch['rejected'] = [];
  for (const [index, item] of items.entries()) {
    const url = typeof item === 'string' ? item : JSON.stringify(item);
    const seed =
      typeof item === 'string'
        ? tryParseSeedWithCredentials(item)
        : { problem: 'must be a string' };
    if ('problem' in seed) {
      const truncatedUrl = redactCredentials(url.slice(0, MAX_URL_LENGTH)).slice(
        0,
        MAX_ECHO_LENGTH,
      );
      rejected.push({
        index,
        url: truncatedUrl,
        code: 'INVALID_ATTRIBUTES',
        message: `url: ${seed.problem}`,
      });
    } else {
      urls.push(url.trim());
    }
  }
  return { urls, rejected };
}
