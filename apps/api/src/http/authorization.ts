import { MapmillError, type Scope } from '@mapmill/contracts';
import { findCallerByKey, type Caller, type Database } from '@mapmill/store';
import type { Request } from 'express';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { findSessionCaller, getSessionToken } from '../account/session-cookie.ts';
import type { Services } from '../services.ts';

/** Authenticates the request, and enforces the route's scope and the workspace's rate limit. */
export type Authorizer = (request: Request, access: Scope | 'any key') => Promise<Caller>;

export function createAuthorizer(services: Services): Authorizer {
  const { settings } = services;
  const limiter = new RateLimiterMemory({ points: settings.requestsPerMinute, duration: 60 });

  return async (request, access) => {
    const caller = await authenticate(services, request);
    if (access !== 'any key' && !caller.scopes.includes(access)) {
      throw new MapmillError('FORBIDDEN', `This API key lacks the ${access} scope.`);
    }
    await limiter.consume(caller.workspaceId).catch((rejection: unknown) => {
      if (!(rejection instanceof RateLimiterRes)) throw rejection;
      throw new MapmillError(
        'RATE_LIMIT_EXCEEDED',
        `A workspace may make ${settings.requestsPerMinute} requests a minute (MAPMILL_RATE_LIMIT).`,
        { retryAfterSeconds: Math.max(1, Math.ceil(rejection.msBeforeNext / 1000)) },
      );
    });
    return caller;
  };
}

export async function requireKey(db: Database, key: string): Promise<Caller> {
  const caller = await findCallerByKey(db, key);
  if (caller) return caller;
  throw new MapmillError('UNAUTHORIZED', 'This API key is unknown or has been revoked.');
}

function authenticate({ db, sessionCookie }: Services, request: Request): Promise<Caller> {
  const bearer = /^Bearer\s+(.+)$/i.exec(request.get('Authorization') ?? '')?.[1];
  const key = bearer ?? request.get('X-API-Key');
  if (key) return requireKey(db, key);

  const token = getSessionToken(request, sessionCookie);
  if (token) return findSessionCaller(db, request, token);
  throw new MapmillError(
    'UNAUTHORIZED',
    'The API key is missing. Send it as "Authorization: Bearer KEY" or "X-API-Key: KEY".',
  );
}
