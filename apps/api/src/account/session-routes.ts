import { MapmillError, sessionSchema, signInSchema, successSchema } from '@mapmill/contracts';
import { createSession, deleteSession, findCallerBySession } from '@mapmill/store';
import { requireKey } from '../http/authorization.ts';
import { definePublicRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import {
  getCookieOptions,
  deriveCsrfToken,
  checkCsrfToken,
  SESSION_LIFETIME_MS,
  getSessionToken,
} from './session-cookie.ts';

const SESSION = { path: '/api/v1/session', tag: 'Dashboard' };

export function createSessionRoutes({ db, sessionCookie }: Services): Route[] {
  return [
    definePublicRoute({
      ...SESSION,
      operation: 'signIn',
      method: 'post',
      summary: 'Exchange an API key for a session cookie',
      body: signInSchema,
      responses: { 200: sessionSchema },
      errors: ['UNAUTHORIZED', 'FORBIDDEN'],
      async handle({ body, request, response }) {
        // Prevents login CSRF: a cross-site form cannot send this content type.
        if (!request.is('application/json')) {
          throw new MapmillError(
            'FORBIDDEN',
            'Signing in requires Content-Type: application/json.',
          );
        }
        const { keyId } = await requireKey(db, body.api_key);
        const token = await createSession(db, keyId, SESSION_LIFETIME_MS);
        const options = { ...getCookieOptions(request), maxAge: SESSION_LIFETIME_MS };
        response.cookie(sessionCookie, token, options);
        return { csrf_token: deriveCsrfToken(token) };
      },
    }),
    definePublicRoute({
      ...SESSION,
      operation: 'getSession',
      method: 'get',
      summary: "Get the cookie's CSRF token, or null if there is no session",
      responses: { 200: sessionSchema },
      async handle({ request }) {
        const token = getSessionToken(request, sessionCookie);
        const isValid = token && (await findCallerBySession(db, token));
        return { csrf_token: isValid ? deriveCsrfToken(token) : null };
      },
    }),
    definePublicRoute({
      ...SESSION,
      operation: 'signOut',
      method: 'delete',
      summary: 'End the session',
      responses: { 200: successSchema },
      errors: ['FORBIDDEN', 'SESSION_CHANGED'],
      async handle({ request, response }) {
        const token = getSessionToken(request, sessionCookie);
        if (token) {
          checkCsrfToken(request, token);
          await deleteSession(db, token);
        }
        response.clearCookie(sessionCookie, getCookieOptions(request));
        return { success: true };
      },
    }),
  ];
}
