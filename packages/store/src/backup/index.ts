export { createBackup } from './backup.ts';
export { BadBackupError } from './file.ts';
export { DatabaseNotEmptyError, restoreDatabase, verifyBackup } from './restore.ts';
