import { expect } from 'vitest';
import { runCli } from '../support/cli.ts';

/** Runs `mapmill map`, which must succeed, and gives its JSON with the bare URLs as `list`. */
export async function mapJson(args, options = {}) {
  const { code, stdout, stderr } = await runCli(['map', ...args], options);
  expect(code, stderr).toBe(0);
  const result = JSON.parse(stdout);
  return { ...result, list: result.urls.map((link) => link.url), stdout, stderr };
}

export const buildConfigFlag = (options) => ['--config', JSON.stringify(options)];
