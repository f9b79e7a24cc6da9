import { hash, timingSafeEqual } from 'node:crypto';
import { CSRF_HEADER, MapmillError } from '@mapmill/contracts';
import {
  ensureBootstrapWorkspace,
  findCallerBySession,
  type Caller,
  type Database,
} from '@mapmill/store';
import { parseCookie } from 'cookie';
import type { CookieOptions, Request } from 'express';

export const SESSION_LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;

/**
 * Browsers share cookies between the ports of a host, so the name is unique to the database. It derives
 * from the first workspace, which is created here if necessary so that the name survives a restart.
 */
export async function getSessionCookieName(db: Database): Promise<string> {
  const workspace = await ensureBootstrapWorkspace(db);
  return `mapmill_session_${hash('sha256', workspace.id).slice(0, 8)}`;
}

export function getSessionToken(request: Request, cookieName: string): string | undefined {
  return parseCookie(request.get('Cookie') ?? '')[cookieName];
}

export function getCookieOptions(request: Request): CookieOptions {
  // The `Origin` header has the https scheme even behind a proxy that terminates TLS.
  const secure = request.get('Origin')?.startsWith('https:') ?? false;
  return { httpOnly: true, sameSite: 'strict', secure, path: '/api' };
}

/** Derived from the session's token, which a page on another origin can neither read nor guess. */
export function deriveCsrfToken(sessionToken: string): string {
  return hash('sha256', `csrf:${sessionToken}`, 'base64url');
}

/**
 * Requires the CSRF token on writes, and validates it on reads that send it. A tab whose cookie was
 * replaced by another sign-in must not receive that workspace's data.
 */
export function checkCsrfToken(request: Request, sessionToken: string): void {
  const csrfToken = request.get(CSRF_HEADER);
  if (csrfToken === undefined) {
    if (request.method === 'GET' || request.method === 'HEAD') return;
    throw new MapmillError('FORBIDDEN', `Send an API key, or the session's ${CSRF_HEADER}.`);
  }
  const computeDigest = (text: string): Buffer => hash('sha256', text, 'buffer');
  if (timingSafeEqual(computeDigest(csrfToken), computeDigest(deriveCsrfToken(sessionToken))))
    return;
  throw new MapmillError(
    'SESSION_CHANGED',
    `The ${CSRF_HEADER} header belongs to another session.`,
  );
}

export async function findSessionCaller(
  db: Database,
  request: Request,
  token: string,
): Promise<Caller> {
  const caller = await findCallerBySession(db, token);
  if (!caller) throw new MapmillError('UNAUTHORIZED', 'This session has ended. Sign in again.');
  checkCsrfToken(request, token);
  return caller;
}
