import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createApiClient } from '../support/server.ts';
import {
  createGate,
  buildPageUrls,
  buildSiteWithSitemap,
  startSite,
  buildUrlset,
} from '../support/site.ts';

export function expectError(response, status, code, message = /./) {
  expect(response.body).toMatchObject({
    success: false,
    code,
    message: expect.stringMatching(message),
    error: response.body?.message,
  });
  expect(response.status).toBe(status);
}

/** Creates a workspace and a key with all scopes through the runAdminCommand commands. */
export async function createTenant({ origin, env }, { credits, flags = [] } = {}) {
  const name = `tenant-${randomUUID()}`;
  async function runAdminCommand(...args) {
    const { code, stdout, stderr } = await runCli(args, { env });
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }
  await runAdminCommand('workspaces', 'create', name, ...flags);
  const [key] = await Promise.all([
    runAdminCommand('keys', 'create', '--workspace', name),
    credits !== undefined && runAdminCommand('workspaces', 'grant', name, String(credits)),
  ]);
  return { name, key, api: createApiClient(origin, key) };
}

/** A site with `count` pages in its sitemap. */
export const startListedSite = (count) =>
  startSite((origin) => buildSiteWithSitemap(origin, buildUrlset(buildPageUrls(origin, count))));

/** Starts a site with three pages, whose sitemap response is blocked until `open()`. */
export async function startHeldSite() {
  let gate;
  const site = await startSite((origin) => {
    gate = createGate(buildUrlset(buildPageUrls(origin, 3)));
    return buildSiteWithSitemap(origin, gate.route);
  });
  return { ...site, reached: gate.reached, open: gate.open };
}

/** Returns the origin of a closed server, on an IP address where no other test reuses the port. */
export async function findClosedOrigin() {
  const site = await startSite({}, { host: '127.0.0.9' });
  await site.close();
  return site.origin;
}

export const getUrls = (links) => links.map((link) => link.url);
