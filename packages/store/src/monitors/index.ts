export { findMonitoredSites, readBaseline } from './baseline.ts';
export { deleteOldChanges, readChanges } from './changes.ts';
export { listChecks } from './checks.ts';
export {
  claimComparisons,
  recordComparison,
  type Comparison,
  type ComparisonOutcome,
  type SiteDiff,
} from './comparisons.ts';
export * from './end-checks.ts';
export { countMonitors, findMonitor, listMonitors } from './find-monitor.ts';
export * from './save-monitor.ts';
export * from './start-check.ts';
export * from './verification.ts';
