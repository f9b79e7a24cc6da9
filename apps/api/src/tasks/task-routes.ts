import {
  createTaskSchema,
  getTaskQuerySchema,
  taskSchema,
  taskStillProcessingSchema,
} from '@mapmill/contracts';
import { defineRoute, type Route } from '../http/route.ts';
import { CREATE_ROUTE } from '../runs/admit.ts';
import type { Services } from '../services.ts';
import { sendTask } from './send-task.ts';
import { createTask } from './create-task.ts';

export function createTaskRoutes(services: Services): Route[] {
  const responses = { 200: taskSchema, 202: taskStillProcessingSchema };
  return [
    defineRoute({
      ...CREATE_ROUTE,
      operation: 'createTask',
      path: '/api/v1/task',
      tag: 'Tasks',
      summary: 'Map a site and wait for its links',
      body: createTaskSchema(services.settings),
      responses,
      errors: [...CREATE_ROUTE.errors, 'TASK_NOT_FOUND'],
      handle: (context) => createTask(services, context, context.body),
    }),
    defineRoute({
      operation: 'getTask',
      method: 'get',
      path: '/api/v1/task/{id}',
      access: 'runs:read',
      tag: 'Tasks',
      summary: 'Wait for a task again',
      query: getTaskQuerySchema,
      responses,
      errors: ['TASK_NOT_FOUND'],
      handle(context) {
        const { wait } = context.query;
        const waitMs = wait === undefined ? services.settings.syncWaitMs : wait * 1000;
        return sendTask(services, context, context.id, waitMs);
      },
    }),
  ];
}
