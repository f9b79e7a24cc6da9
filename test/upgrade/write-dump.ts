// Records this version's storage format: a database dump and the API responses for it. Requires
// Postgres, Redis and pg_dump.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { VERSION } from '@mapmill/contracts';
import { runCli } from '../support/cli.ts';
import { waitUntil, startProcess } from '../support/server.ts';
import { startServices } from '../support/services.ts';
import { buildHtmlPage, buildSiteWithSitemap, startSite, buildUrlset } from '../support/site.ts';

const services = await startServices();
const { env } = services;
const entries = [{ loc: '/café', lastmod: '2026-08-01', changefreq: 'daily', priority: 0.8 }, '/b'];
const site = await startSite(
  (origin) => ({
    ...buildSiteWithSitemap(origin, buildUrlset(entries)),
    '/': buildHtmlPage('<a href="/about">About “us”</a>'),
    '/hook': 'Thanks',
    '/large.xml': buildUrlset(Array.from({ length: 2100 }, (_, index) => `/${index}`)),
  }),
  { host: '127.0.0.9' },
);
const [{ api, stop }, worker] = await Promise.all([
  startProcess('api', env),
  startProcess('worker', env),
]);
await runCli(['workspaces', 'grant', 'default', '20.5', '--note', 'Opening balance'], { env });

const closed = await startSite({}, { host: '127.0.0.9' });
await closed.close();
const url = site.origin;
const webhook = { url: `${url}/hook` };
const first = (await api.post('/runs', { url, webhook }, { 'idempotency-key': 'first' })).body;
await waitUntil(async () => (await api.waitForRun(first.id)).webhook.status === 'delivered');
const second = await api.waitForRun((await api.post(`/runs/${first.id}/retry`)).body.id);
await waitUntil(async () => (await api.waitForRun(second.id)).webhook.status === 'delivered');
const large = await api.map(url, { sitemap: `${url}/large.xml`, headers: { 'X-Token': 'kept' } });
const schedule = { cron: '0 0 29 2 *' };
const monitor = `/monitors/${(await api.post('/monitors', { urls: [url], schedule })).body.id}`;
await api.post(`${monitor}/checks`);
await waitUntil(
  async () => (await api.get(`${monitor}/checks`)).body.checks[0].status === 'completed',
);
await api.call('PATCH', monitor, { paused: true });
const batch = (await api.post('/batches', { name: 'Two sites', urls: [url, closed.origin] })).body;
await Promise.all(batch.run_ids.map(api.waitForRun));

await worker.stop();
const cancelled = (await api.post('/runs', { url })).body;
await api.post(`/runs/${cancelled.id}/cancel`);
const pending = (await api.post('/runs', { url })).body;
const reader = (await api.post('/keys', { name: 'Reader', scopes: ['runs:read'] })).body;
const revoked = (await api.post('/keys', { name: 'Old', scopes: ['runs:write'] })).body;
await api.delete(`/keys/${revoked.id}`);

const paths = [
  ...[first.id, second.id, cancelled.id, ...batch.run_ids].map((id) => `/runs/${id}`),
  `/runs/${large.id}?links=false`,
  `/runs/${large.id}/links?offset=1998&limit=4`,
  `/runs/${second.id}/diff`,
  '/runs',
  '/batches',
  monitor,
  `${monitor}/checks`,
  '/keys',
  '/webhook-secret',
  '/credits',
];
const responses = {};
for (const path of paths) responses[path] = (await api.get(path)).body;
// `usage` covers the last 30 days, so it changes over time.
delete responses['/credits'].usage;
await Promise.all([stop(), site.close()]);

const dump = execFileSync('pg_dump', [
  '--inserts',
  '--no-owner',
  '--no-privileges',
  env.DATABASE_URL,
]);
// Remove comments and psql meta-commands.
const sql = dump
  .toString()
  .replace(/^(?:--|\\).*\n/gm, '')
  .replace(/\n{2,}/g, '\n');
const metadata = {
  readerKey: reader.key,
  revokedKey: revoked.key,
  largeRun: large.id,
  pendingRun: pending.id,
};
const getDumpUrl = (extension) => new URL(`dumps/${VERSION}.${extension}`, import.meta.url);
writeFileSync(getDumpUrl('sql'), sql);
writeFileSync(
  getDumpUrl('json'),
  `${JSON.stringify({ ...metadata, answers: responses }, null, 2)}\n`,
);
await services.stop();
