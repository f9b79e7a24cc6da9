import { WEBHOOK_EVENT_SCHEMAS } from '@mapmill/contracts';
import * as z from 'zod';
import {
  createSchema,
  type CreateDocumentOptions,
  type ZodOpenApiOperationObject,
  type ZodOpenApiPathsObject,
} from 'zod-openapi';

const signatureHeadersSchema = z.object({
  'webhook-id': z.string().describe("The event's id, which is the same in every delivery attempt."),
  'webhook-timestamp': z.string().describe('The time of this attempt, in Unix seconds.'),
  'webhook-signature': z
    .string()
    .describe('The Standard Webhooks signature, made with the secret from `GET /webhook-secret`.'),
});

/**
 * Renders the event schemas, and those that they reference, as output. `createDocument` would render
 * a request body as input, which rejects the fields that a future release adds.
 */
export function renderWebhookSchemas(options: CreateDocumentOptions) {
  return createSchema(z.union(WEBHOOK_EVENT_SCHEMAS), { io: 'output', opts: options }).components;
}

/** Builds the document's `webhooks`: one operation for each event type. */
export function describeWebhooks(): ZodOpenApiPathsObject {
  const entries = WEBHOOK_EVENT_SCHEMAS.map((schema) => {
    const id = schema.meta()?.id;
    const reference = { $ref: `#/components/schemas/${id}` };
    const post: ZodOpenApiOperationObject = {
      operationId: `on${id}`,
      tags: ['Webhooks'],
      summary: schema.description ?? '',
      security: [],
      requestParams: { header: signatureHeadersSchema },
      requestBody: { required: true, content: { 'application/json': { schema: reference } } },
      responses: {
        '2XX': { description: 'The event is delivered.' },
        410: { description: 'The delivery fails and is not retried.' },
        default: { description: 'The delivery is retried with exponential backoff.' },
      },
    };
    return [schema.shape.type.value, { post }] as const;
  });
  return Object.fromEntries(entries);
}
