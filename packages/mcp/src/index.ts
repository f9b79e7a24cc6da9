export { MAX_MAP_LINKS, type StoredMap, type MapBackend } from './backend.ts';
export { McpEndpoint } from './http.ts';
export { serveMcpOverStdio } from './stdio.ts';
