import { InventoryError } from './reader.ts';

export function parseJson(input: Buffer | string): unknown {
  try {
    // `trim` also removes a byte order mark.
    return JSON.parse(input.toString().trim());
  } catch (cause) {
    throw new InventoryError('it is not valid JSON', { cause });
  }
}

/** The value at `path`, or undefined if there is none. */
export function getField(json: unknown, ...path: string[]): unknown {
  return path.reduce((value, key) => (isObject(value) ? value[key] : undefined), json);
}

export function getString(json: unknown, ...path: string[]): string | undefined {
  const value = getField(json, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function requireString(json: unknown, ...path: string[]): string {
  const value = getString(json, ...path);
  if (value === undefined) throw new InventoryError(`it has no string "${path.join('.')}"`);
  return value;
}

export function requireArray(json: unknown, ...path: string[]): unknown[] {
  const value = getField(json, ...path);
  if (Array.isArray(value)) return value;
  throw new InventoryError(
    path.length > 0 ? `it has no array "${path.join('.')}"` : 'it is not a JSON array',
  );
}

/** The values of the object at `path`. */
export function getValues(json: unknown, ...path: string[]): unknown[] {
  const value = getField(json, ...path);
  return isObject(value) ? Object.values(value) : [];
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
