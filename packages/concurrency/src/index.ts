export * from './clock.ts';
export * from './fair-semaphore.ts';
export * from './time-slice.ts';
