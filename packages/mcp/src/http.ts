import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type McpServer,
} from '@modelcontextprotocol/server';
import { createMcpServer, type ServerOptions } from './server.ts';

export interface HttpExchange extends ServerOptions {
  /** The authenticated caller. Only the same caller can cancel a call. */
  callerId: string;
  request: IncomingMessage;
  response: ServerResponse;
  /** The parsed JSON body. */
  body: unknown;
}

/**
 * Stateless Streamable HTTP: each request has its own server, so any process can handle it. A
 * client of the current protocol cancels a call by closing its connection. An older client sends a
 * notification in a separate request, with a request id that is unique only within that client.
 * Each client therefore receives a session id, which is not stored and serves only to scope request
 * ids.
 */
export class McpEndpoint {
  readonly #openCalls = new Map<string, McpServer>();

  async handle({ callerId, request, response, body, ...options }: HttpExchange): Promise<void> {
    const session = request.headers['mcp-session-id'];
    const getCallKey = (id: unknown): string => JSON.stringify([callerId, session, id]);

    const server = createMcpServer(options);
    if (isInitializeRequest(body)) {
      response.setHeader('Mcp-Session-Id', randomUUID());
    } else if (session && isJSONRPCRequest(body)) {
      const key = getCallKey(body.id);
      this.#openCalls.set(key, server);
      response.once('close', () => this.#openCalls.delete(key));
    } else if (isJSONRPCNotification(body) && body.method === 'notifications/cancelled') {
      // Aborts the call and ends its stream. The client would treat a destroyed connection as an
      // error.
      await this.#openCalls.get(getCallKey(body.params?.['requestId']))?.close();
    }

    const handler = createMcpHandler(() => server);
    await toNodeHandler(handler, { onerror: options.onFault })(request, response, body);
  }
}
