import { MapmillError } from '@mapmill/contracts';
import type { RequestHandler } from 'express';

const LOOPBACK_ORIGIN = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/;

/**
 * Rejects an `Origin` that is neither loopback nor in `allowedOrigins`, as the MCP specification
 * requires. It is not compared with `Host`: after DNS rebinding, both name the attacker's domain.
 */
export function validateMcpOrigin(allowedOrigins: readonly string[]): RequestHandler {
  return (request, _response, next) => {
    const origin = request.get('Origin')?.toLowerCase();
    // Only browsers send the header.
    if (origin === undefined || LOOPBACK_ORIGIN.test(origin)) return next();
    if (allowedOrigins.includes(origin)) return next();
    throw new MapmillError(
      'FORBIDDEN',
      `The Origin ${JSON.stringify(origin.slice(0, 200))} may not call /mcp. To allow it, add it to MAPMILL_MCP_ORIGINS.`,
    );
  };
}
