export { SiteListError, type ColumnChoice } from './errors.ts';
export { readRows } from './rows.ts';
export { getSiteKey } from './site-key.ts';
export * from './site-list.ts';
