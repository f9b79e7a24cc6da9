#!/usr/bin/env node
import module from 'node:module';

// npm only warns about `engines`, and an older runtime would fail later with a ReferenceError.
if (Number.parseInt(process.versions.node) < 26) {
  console.error(`mapmill requires Node.js 26 or later; this is ${process.version}.`);
  process.exit(1);
}
module.enableCompileCache();
await import('../dist/cli.js');
