import * as z from 'zod';

const healthProblemSchema = z
  .object({
    code: z.enum(['QUEUE_FAILING', 'NO_WORKERS', 'MAPPING_PAUSED']),
    message: z.string(),
  })
  .meta({ id: 'HealthProblem' });

/** A condition that prevents runs from starting. */
export type HealthProblem = z.infer<typeof healthProblemSchema>;

export const readinessSchema = z
  .object({
    success: z.literal(true),
    status: z.enum(['ok', 'degraded']).describe('`degraded` while there are `problems`.'),
    queue: z.enum(['ok', 'failing']),
    workers: z.int().describe('The number of running worker processes.'),
    problems: z
      .array(healthProblemSchema)
      .describe('The conditions that may prevent runs from starting.'),
  })
  .meta({ id: 'Readiness' });

/** The response of `GET /readyz`, whose status is 200 whenever the database is reachable. */
export type Readiness = z.infer<typeof readinessSchema>;
