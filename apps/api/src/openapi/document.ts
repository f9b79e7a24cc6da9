import { STATUS_CODES } from 'node:http';
import { API_ERROR_STATUS, errorBodySchema, VERSION, type ApiErrorCode } from '@mapmill/contracts';
import * as z from 'zod';
import {
  createDocument,
  type oas31,
  type ZodOpenApiOperationObject,
  type ZodOpenApiOverride,
  type ZodOpenApiPathsObject,
  type ZodOpenApiResponsesObject,
} from 'zod-openapi';
import { idempotencyHeaderSchema } from '../http/mount-routes.ts';
import type { Route } from '../http/route.ts';
import { describeWebhooks, renderWebhookSchemas } from './webhooks.ts';

const idParameterSchema = z.object({ id: z.uuid() });

const simplifySchema: ZodOpenApiOverride = ({ jsonSchema, io }) => {
  // Responses may gain fields, which a generated client must accept.
  if (io === 'output' && jsonSchema.additionalProperties === false) {
    delete jsonSchema.additionalProperties;
  }
  // `format` is sufficient, and zod's equivalent `pattern` is very long.
  if (jsonSchema.format) delete jsonSchema.pattern;
  // zod adds these bounds to every integer.
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
};

/**
 * Builds the OpenAPI 3.1 document of `routes` from the schemas that validate their requests. Each
 * schema with `.meta({ id })` becomes a named component.
 */
export function describeApi(routes: readonly Route[]): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method] = describeRoute(route);
  const options = { override: simplifySchema };
  const document = createDocument(
    {
      openapi: '3.1.0',
      info: {
        title: 'mapmill',
        version: VERSION,
        description: "Lists a website's URLs.",
        license: { name: 'MIT', identifier: 'MIT' },
      },
      servers: [{ url: '/' }],
      paths,
      webhooks: describeWebhooks(),
      components: {
        securitySchemes: {
          bearer: { type: 'http', scheme: 'bearer' },
          apiKey: { type: 'apiKey', in: 'header', name: 'X-API-Key' },
        },
      },
    },
    options,
  );
  const schemas = { ...renderWebhookSchemas(options), ...document.components?.schemas };
  describePartialConfigs(schemas as Record<string, oas31.SchemaObject>);
  return { ...document, components: { ...document.components, schemas } };
}

/**
 * Describes the two configs that may lack any option, which therefore has no default: one stored by
 * a previous release, and the overrides of a retry, which are validated only after merging.
 */
function describePartialConfigs(schemas: Record<string, oas31.SchemaObject>): void {
  const { RunConfig, StoredRunConfig } = schemas;
  schemas.StoredRunConfig = toPartialSchema(StoredRunConfig);
  schemas.RunConfigChanges = toPartialSchema(RunConfig);
}

function toPartialSchema(schema: oas31.SchemaObject = {}): oas31.SchemaObject {
  const entries = Object.entries(schema.properties ?? {});
  const properties = entries.map(
    ([name, property]) => [name, { ...property, default: undefined }] as const,
  );
  return { ...schema, required: undefined, properties: Object.fromEntries(properties) };
}

function describeRoute(route: Route): ZodOpenApiOperationObject {
  const body = route.documentedBody ?? route.body;
  return {
    operationId: route.operation,
    tags: [route.tag],
    summary: route.summary,
    ...(route.access.includes(':') && { description: `Requires the \`${route.access}\` scope.` }),
    security: route.access === 'public' ? [] : [{ bearer: [] }, { apiKey: [] }],
    requestParams: {
      ...(route.path.includes('{id}') && { path: idParameterSchema }),
      ...(route.query instanceof z.ZodObject && { query: route.query }),
      ...(route.idempotent && { header: idempotencyHeaderSchema }),
    },
    ...(body && {
      requestBody: { required: !body.safeParse(undefined).success, content: toJsonContent(body) },
    }),
    responses: { ...describeResponses(route), ...describeErrors(route) },
  };
}

function describeResponses({ responses, otherMediaTypes = [] }: Route): ZodOpenApiResponsesObject {
  const texts = Object.fromEntries(otherMediaTypes.map((type) => [type, {}]));
  const described = Object.entries(responses).map(([status, schema]) => {
    const content = { ...(schema && toJsonContent(schema)), ...texts };
    return [status, { description: STATUS_CODES[status] ?? '', content }] as const;
  });
  return Object.fromEntries(described);
}

function describeErrors(route: Route): ZodOpenApiResponsesObject {
  const codes: ApiErrorCode[] = ['INVALID_ATTRIBUTES', ...(route.errors ?? [])];
  if (route.access !== 'public')
    codes.push('UNAUTHORIZED', 'FORBIDDEN', 'SESSION_CHANGED', 'RATE_LIMIT_EXCEEDED');
  if (route.body) codes.push('PAYLOAD_TOO_LARGE');
  codes.push('INTERNAL_ERROR', 'SERVICE_UNAVAILABLE');

  const byStatus = Map.groupBy(codes, (code) => API_ERROR_STATUS[code]);
  const errors = Array.from(byStatus, ([status, group]) => {
    const description = group.map((code) => `\`${code}\``).join(', ');
    return [status, { description, content: toJsonContent(errorBodySchema) }] as const;
  });
  return Object.fromEntries(errors);
}

function toJsonContent(schema: z.ZodType) {
  return { 'application/json': { schema } };
}
