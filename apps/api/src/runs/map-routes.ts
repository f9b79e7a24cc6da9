import {
  createRunSchema,
  createTaskSchema,
  runSchema,
  taskSchema,
  taskStillProcessingSchema,
  validate,
} from '@mapmill/contracts';
import * as z from 'zod';
import { defineRoute, type RequestContext, type Route } from '../http/route.ts';
import type { Services } from '../services.ts';
import { createTask } from '../tasks/create-task.ts';
import { admitOne, CREATE_ROUTE } from './admit.ts';
import { sendRun } from './send-run.ts';

// A body with `proxy_*` fields is also validated as a task, so that the error names the missing
// `attributes`.
const TASK_FIELD = /^(?:attributes$|proxy_)/;

export function createMapRoutes(services: Services): Route[] {
  const runBodySchema = createRunSchema(services.settings);
  const taskBodySchema = createTaskSchema(services.settings);

  async function createRun(
    context: RequestContext,
    body: z.output<typeof runBodySchema>,
  ): Promise<void> {
    const { url, config, webhook } = body;
    const stored = await admitOne(services, context, { url, config, webhookUrl: webhook?.url });
    await sendRun(services, context, stored);
  }

  return [
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'createRun',
      path: '/api/v1/runs',
      tag: 'Runs',
      summary: 'Start a map',
      body: runBodySchema,
      responses: { 200: runSchema },
      handle: (context) => createRun(context, context.body),
    }),
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'createMap',
      path: '/api/v1/map',
      tag: 'Runs',
      summary: 'Start a map or, if the body has `attributes`, run a task',
      body: z.looseObject({}),
      documentedBody: z.union([runBodySchema, taskBodySchema]),
      responses: { 200: z.union([runSchema, taskSchema]), 202: taskStillProcessingSchema },
      handle: (context) =>
        Object.keys(context.body).some((field) => TASK_FIELD.test(field))
          ? createTask(services, context, validate(taskBodySchema, context.body))
          : createRun(context, validate(runBodySchema, context.body)),
    }),
  ];
}
