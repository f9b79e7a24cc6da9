export * from './audit/index.ts';
export * from './diff/advance-baseline.ts';
export {
  createBaseline,
  isExistingPage,
  loadBaseline,
  toStoredBaseline,
  type Baseline,
  type SiteMap,
  type StoredBaselinePart,
} from './diff/baseline.ts';
export { diffMaps, type DiffOptions, type DiffSide } from './diff/diff-maps.ts';
export { matchBaseline, planVerification, type BaselineMatch } from './diff/match-baseline.ts';
export {
  getVerificationOptions,
  verifyPages,
  type RequestPages,
  type VerificationPlan,
  type Verdicts,
} from './diff/verification.ts';
export * from './diff/verify-diff.ts';
export * from './formats.ts';
export { isGone, isSitemapWithPages, type MapMetadata } from './map-metadata.ts';
export * from './search/ranking.ts';
export * from './search/search.ts';
export * from './site-table.ts';
export * from './sitemap-limits.ts';
export * from './sitemap-xml.ts';
export * from './upgrade-result.ts';
