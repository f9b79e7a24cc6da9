import * as z from 'zod';
import { MAP_ERROR_CODES } from './errors.ts';
import {
  headerValueSchema,
  searchSchema,
  seedSchema,
  seedWithCredentialsSchema,
} from './map-options.ts';
import { emptyReasonSchema, linkSchema } from './map-result.ts';
import { createLimitSchema, memoizeSchema, proxyChoiceSchema } from './run-config.ts';
import { getRunQuerySchema } from './runs.ts';

const proxy = proxyChoiceSchema.shape;

const MISSING_ATTRIBUTES = 'is required: a task is { "attributes": { "url": ... } }';

export const createTaskSchema = memoizeSchema((limits) => {
  const attributes = z
    .strictObject(
      {
        url: seedWithCredentialsSchema,
        search: searchSchema
          .optional()
          .describe('A phrase that the URL or its title must contain.'),
        sitemap: seedSchema.optional().describe('Map only this sitemap and its children.'),
        limit: createLimitSchema(limits),
        include_subdomains: z.boolean().default(false),
        ignore_sitemap: z.boolean().default(false),
        sitemap_only: z.boolean().default(false),
        user_agent: headerValueSchema.min(1).optional().describe('Overrides `user_agent_type`.'),
        user_agent_type: z.enum(['chrome', 'firefox', 'safari', 'edge']).optional(),
        proxy_session_id: proxy.sessionId,
        proxy_ttl: proxy.ttl,
      },
      { error: ({ input }) => (input === undefined ? MISSING_ATTRIBUTES : undefined) },
    )
    .refine((values) => !(values.ignore_sitemap && (values.sitemap_only || values.sitemap)), {
      path: ['ignore_sitemap'],
      message: 'cannot be combined with `sitemap_only` or `sitemap`',
    })
    .meta({ id: 'TaskAttributes' });

  return z
    .strictObject({
      type: z.literal('map').optional(),
      proxy_type: proxy.type,
      proxy_country: proxy.country,
      proxy_state: proxy.state,
      proxy_city: proxy.city,
      proxy_asn: proxy.asn,
      proxy_session_id: z.unknown().optional().describe('Ignored here: set it in `attributes`.'),
      proxy_ttl: z.unknown().optional().describe('Ignored here: set it in `attributes`.'),
      attributes,
    })
    .meta({
      id: 'CreateTaskRequest',
      examples: [{ type: 'map', attributes: { url: 'https://example.com' } }],
    });
});

/** The body of `POST /task`, with defaults applied. */
export type TaskRequest = z.output<ReturnType<typeof createTaskSchema>>;

export const getTaskQuerySchema = getRunQuerySchema.pick({ wait: true });

const taskFields = { id: z.uuid(), credits_used: z.number() };

export const taskSchema = z
  .discriminatedUnion('status', [
    z
      .object({
        ...taskFields,
        status: z.literal('completed'),
        result: z
          .object({
            data: z
              .object({
                url: z.string(),
                links: z.array(linkSchema),
                total: z.int(),
                truncated: z.boolean(),
                sitemaps: z.array(z.string()),
                credits: z.number(),
                page_status_code: z.int().nullable(),
                reason: emptyReasonSchema.optional(),
                warnings: z.array(z.string()),
              })
              .meta({ id: 'TaskData' }),
          })
          .meta({ id: 'TaskResult' }),
      })
      .meta({ id: 'CompletedTask' }),
    z
      .object({
        ...taskFields,
        status: z.enum(['failed', 'cancelled']),
        error: z.string(),
        error_code: z.enum(MAP_ERROR_CODES).nullable(),
      })
      .meta({ id: 'FailedTask' }),
  ])
  .meta({ id: 'Task' });

/** A task that has ended. */
export type Task = z.infer<typeof taskSchema>;

export const taskStillProcessingSchema = z
  .object({
    id: z.uuid(),
    code: z.literal('TASK_STILL_PROCESSING'),
    message: z.string(),
  })
  .meta({ id: 'TaskStillProcessing' });
