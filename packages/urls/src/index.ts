export * from './page-key.ts';
export * from './page-kinds.ts';
export * from './queries.ts';
