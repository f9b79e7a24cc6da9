import * as z from 'zod';

export const MAX_PAGE_SIZE = 1000;

/** Parses a numeric query parameter. Other input stays a string, so that `schema` rejects it. */
export function defineNumericParameter<Schema extends z.ZodType<number>>(schema: Schema) {
  return z.preprocess(
    (value) =>
      typeof value === 'string' && /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value,
    schema,
  );
}

export const pageQueryFields = {
  page: defineNumericParameter(z.int().min(1).max(10_000_000)).default(1),
  limit: defineNumericParameter(z.int().min(1).max(MAX_PAGE_SIZE)).default(20),
};

export const pageQuerySchema = z.strictObject(pageQueryFields);

/** The pagination parameters of a listing. `page` starts at 1. */
export type PageQuery = z.output<typeof pageQuerySchema>;

export const pageFields = { page: z.int(), limit: z.int(), total: z.int() };
