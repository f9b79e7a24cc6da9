import { MapmillError } from '@mapmill/contracts';

const CODES = {
  run: 'RUN_NOT_FOUND',
  task: 'TASK_NOT_FOUND',
  batch: 'BATCH_NOT_FOUND',
  monitor: 'MONITOR_NOT_FOUND',
  key: 'KEY_NOT_FOUND',
} as const;

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export type ResourceKind = keyof typeof CODES;

export function createNotFoundError(kind: ResourceKind, id: string): MapmillError {
  return new MapmillError(CODES[kind], `This workspace has no ${kind} ${id}.`);
}

export function requireUuid(kind: ResourceKind, id: string): string {
  if (UUID.test(id)) return id;
  const quotedId = JSON.stringify(id.slice(0, 100));
  throw new MapmillError(CODES[kind], `There is no ${kind} ${quotedId}: a ${kind}'s id is a UUID.`);
}
