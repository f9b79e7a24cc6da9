import * as z from 'zod';
import { API_ERROR_STATUS, type ApiErrorCode } from './errors.ts';

export function isApiErrorCode(code: string): code is ApiErrorCode {
  return Object.hasOwn(API_ERROR_STATUS, code);
}

export const errorBodySchema = z
  .object({
    success: z.literal(false),
    code: z.enum(Object.keys(API_ERROR_STATUS).filter(isApiErrorCode)),
    message: z.string(),
    error: z.string().describe('Repeats `message`.'),
    details: z
      .array(z.object({ field: z.string(), message: z.string() }).meta({ id: 'FieldProblem' }))
      .optional(),
  })
  .meta({ id: 'Error' });

/** The body of every error response. */
export type ErrorBody = z.infer<typeof errorBodySchema>;
