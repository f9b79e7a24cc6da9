// Prisma's command line, run in this directory: `npm run prisma -- contract emit`.
import { runOrmBin } from '@prisma/orm-toolchain/cli';

process.env['PRISMA_DISABLE_TELEMETRY'] = '1';
process.chdir(import.meta.dirname);
await runOrmBin();
