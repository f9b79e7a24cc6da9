export { DIAGNOSTIC_EXPLANATIONS } from './diagnostics.ts';
export { EMPTY_REASON_EXPLANATIONS } from './empty-reasons.ts';
export * from './get-advice.ts';
export { FOLLOW_LINKS } from './remedies.ts';
export type { Advice, AdviceOptions, Step } from './types.ts';
