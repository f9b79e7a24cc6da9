export const SCOPES = [
  'runs:read',
  'runs:write',
  'runs:cancel',
  'runs:retry',
  'runs:delete',
  'keys:manage',
] as const;

/** A permission of an API key. */
export type Scope = (typeof SCOPES)[number];

/** The header in which a cookie session sends its `csrf_token` with every write. */
export const CSRF_HEADER = 'X-CSRF-Token';
