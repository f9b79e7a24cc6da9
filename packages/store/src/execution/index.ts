export { appendCheckpoint, readCheckpoint } from './checkpoint.ts';
export { claimRuns, type ClaimedRun } from './claim.ts';
export * from './complete.ts';
export { findDueRuns, findWorkspacesWithPendingRuns } from './due-runs.ts';
export * from './finish.ts';
export { releaseRun, renewLeases, type RunAttempt } from './lease.ts';
export * from './retention.ts';
export * from './expired-leases.ts';
