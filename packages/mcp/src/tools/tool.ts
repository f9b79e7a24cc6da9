import { mapOptionFields, type MapOptions } from '@mapmill/contracts';
import type { CallToolResult, ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { StoredMap, MapBackend } from '../backend.ts';

/** The operations available to a tool during one call. */
export interface ToolContext {
  backend: Omit<MapBackend, 'map'>;
  /** Maps a site, reports the progress to the client, and stops if the client cancels. */
  map: (url: string, options: MapOptions) => Promise<StoredMap>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  inputSchema: Input;
  outputSchema: z.ZodObject;
  annotations: ToolAnnotations;
  run(input: z.output<Input>, context: ToolContext): Promise<CallToolResult>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

export const NETWORK_TOOL_ANNOTATIONS = { readOnlyHint: true, openWorldHint: true };
export const STORED_MAP_TOOL_ANNOTATIONS = {
  readOnlyHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

export const mapIdSchema = z.string().max(100).describe('The `map_id` of a previous response.');

export const maxPagesSchema = z
  .int()
  .min(1)
  .optional()
  .describe('The maximum number of pages to fetch.');

export const MIN_TIMEOUT_MS = 1000;

/** The default is below the 60 s request timeout of common MCP clients. */
export const timeoutSchema = mapOptionFields.timeout
  .unwrap()
  .min(MIN_TIMEOUT_MS)
  .default(50_000)
  .describe('Timeout in ms. After it, the partial result is returned with `complete: false`.');
