import type { McpEndpoint } from '@mapmill/mcp';
import { isDatabaseOutage } from '@mapmill/store';
import * as z from 'zod';
import { createOutageError } from '../http/errors.ts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';

const messageSchema = z.unknown().describe('A JSON-RPC message of the Model Context Protocol.');

export function createMcpRoute(services: Services): Route {
  let endpoint: McpEndpoint | undefined;

  return defineRoute({
    operation: 'mcp',
    method: 'post',
    path: '/mcp',
    // Each tool checks the scope that it requires.
    access: 'any key',
    tag: 'MCP',
    summary: 'RequestContext the MCP tools over Streamable HTTP',
    body: messageSchema,
    responses: { 200: messageSchema },
    otherMediaTypes: ['text/event-stream'],
    async handle(context) {
      // Most servers never get an MCP request, and the SDK is slow to load.
      const [mcp, { createRunBackend }] = await Promise.all([
        import('@mapmill/mcp'),
        import('./run-backend.ts'),
      ]);
      endpoint ??= new mcp.McpEndpoint();
      const { caller, request, response, body } = context;
      await endpoint.handle({
        callerId: caller.keyId,
        request,
        response,
        body,
        backend: createRunBackend(services, context),
        convertError: (error) => (isDatabaseOutage(error) ? createOutageError() : error),
        onFault: (error) => (response.locals.serverError = error),
      });
    },
  });
}
