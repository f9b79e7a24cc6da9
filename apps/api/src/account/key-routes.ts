import {
  createdKeySchema,
  createKeySchema,
  keyListSchema,
  MapmillError,
  successSchema,
  type Scope,
} from '@mapmill/contracts';
import { createKey, findKey, listKeys, revokeKey, type Caller } from '@mapmill/store';
import { createNotFoundError, requireUuid } from '../http/not-found.ts';
import { defineRoute, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';

const KEYS = { access: 'keys:manage', tag: 'Account' } satisfies Partial<Route>;

export function createKeyRoutes({ db }: Services): Route[] {
  return [
    defineRoute({
      ...KEYS,
      operation: 'listKeys',
      method: 'get',
      path: '/api/v1/keys',
      summary: "List the workspace's API keys",
      responses: { 200: keyListSchema },
      handle: async ({ caller }) => ({ keys: await listKeys(db, caller.workspaceId) }),
    }),
    defineRoute({
      ...KEYS,
      operation: 'createKey',
      method: 'post',
      path: '/api/v1/keys',
      summary: "Create an API key with some of the caller's scopes",
      body: createKeySchema,
      responses: { 201: createdKeySchema },
      handle({ caller, body }) {
        requireScopes(caller, body.scopes, 'create');
        return createKey(db, { workspaceId: caller.workspaceId, ...body });
      },
    }),
    defineRoute({
      ...KEYS,
      operation: 'revokeKey',
      method: 'delete',
      path: '/api/v1/keys/{id}',
      summary: 'Revoke an API key, and end its sessions',
      responses: { 200: successSchema },
      errors: ['KEY_NOT_FOUND'],
      async handle({ caller, id }) {
        const key = await findKey(db, {
          id: requireUuid('key', id),
          workspaceId: caller.workspaceId,
        });
        if (!key) throw createNotFoundError('key', id);
        requireScopes(caller, key.scopes, 'revoke');
        await revokeKey(db, id);
        return { success: true };
      },
    }),
  ];
}

function requireScopes(caller: Caller, scopes: readonly Scope[], action: string): void {
  const missingScopes = scopes.filter((scope) => !caller.scopes.includes(scope));
  if (missingScopes.length === 0) return;
  const message = `This API key cannot ${action} a key with a scope that it lacks: ${missingScopes.join(', ')}.`;
  throw new MapmillError('FORBIDDEN', message);
}
