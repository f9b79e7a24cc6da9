import { param } from '@prisma/orm-postgres/runtime';

// The types of the columns that a raw statement returns.
export const BOOLEAN = 'pg/bool@1';
export const INT = 'pg/int4@1';
export const BIGINT = 'pg/int8number@1';
export const TEXT = 'pg/text@1';
export const UUID = 'pg/uuid@1';
export const JSON_VALUE = 'pg/json@1';
export const TIME = 'pg/timestamptz-date@1';

export function nullable<const Codec extends string>(codecId: Codec) {
  return { codecId, nullable: true } as const;
}

/** A text parameter that may be null. The statement casts it to the type that it needs. */
export function toNullableText(value: string | null | undefined) {
  return param(value ?? null, { codecId: TEXT });
}
