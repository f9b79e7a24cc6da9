export * from './bootstrap.ts';
export * from './callers.ts';
export { grantCredits, readCredits, toCredits } from './credits.ts';
export * from './keys.ts';
export { isMappingPaused, setMappingPaused } from './switches.ts';
export * from './workspaces.ts';
