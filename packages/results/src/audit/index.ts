export * from './audit-formats.ts';
export { AUDIT_OPTIONS, auditMap } from './audit-map.ts';
export * from './known-findings.ts';
