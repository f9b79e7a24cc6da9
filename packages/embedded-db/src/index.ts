export { hasEmbeddedDatabase, openEmbeddedDatabase, type EmbeddedDatabase } from './open.ts';
