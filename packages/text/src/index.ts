export * from './format-count.ts';
export * from './format-number.ts';
