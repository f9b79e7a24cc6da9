import { text } from 'node:stream/consumers';
import { MAX_MONITORS } from '@mapmill/contracts';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createTenant, expectError } from '../api/support.ts';
import { startEmbedded } from '../fleet/embedded.ts';
import { runCli } from '../support/cli.ts';
import { API_KEY, createApiClient, waitUntil } from '../support/server.ts';
import { createGate, startSite, buildUrlset } from '../support/site.ts';
import { createMonitor, LEAP_DAY, FORBIDDEN, startChangingSite } from './support.ts';

let embedded, api, tenant;

beforeAll(async () => {
  embedded = await startEmbedded();
  api = embedded.api;
  tenant = await createTenant(
    { origin: embedded.server.origin, env: embedded.env },
    { credits: 1 },
  );
});
afterAll(() => embedded.stop());

const makeDue = (id, ago = '1 second') =>
  embedded.query('UPDATE monitors SET next_check_at = now() - $2::interval WHERE id = $1', [
    id,
    ago,
  ]);

async function startReceiver(ownerApi = api) {
  const verifier = new Webhook((await ownerApi.get('/webhook-secret')).body.secret);
  const events = [];
  const receiver = await startSite({
    async '/hook'(request, response) {
      events.push(verifier.verify(await text(request), request.headers));
      response.end();
    },
  });
  onTestFinished(receiver.close);
  return { events, webhook: { url: `${receiver.origin}/hook` } };
}

describe('the schedule', () => {
  test('starts one overdue check after the active check ends', async () => {
    const blocked = createGate(buildUrlset([]));
    const site = await startChangingSite({ a: ['/1'], b: blocked.route });
    const monitor = await createMonitor(api, [site.origin], { schedule: { cron: '0 0 1 * *' } });
    await api.post(`${monitor.path}/checks`);
    await blocked.reached;
    expectError(await api.post(`${monitor.path}/checks`), 409, 'INVALID_RUN_STATE');

    await makeDue(monitor.id, '1 year');
    const { next_check_at: due } = await monitor.read();
    // When `otherMonitor` has been checked, the scheduler has skipped `monitor`.
    const otherMonitor = await createMonitor(api, [
      (await startChangingSite({ a: [], b: [] })).origin,
    ]);
    await makeDue(otherMonitor.id);
    await otherMonitor.ended();
    expect(await monitor.checks()).toHaveLength(1);

    blocked.open();
    await monitor.ended(2);
    const [caughtUp, manual] = await monitor.checks();
    expect([caughtUp.scheduled_for, manual.scheduled_for]).toEqual([due, null]);
    expect(caughtUp.created_at >= manual.completed_at).toBe(true);
    expect((await monitor.read()).next_check_at).toBe(monitor.created.next_check_at);
  });

  test('a check whose batch is deleted ends as failed, and the next one finds the change', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();
    site.publish({ a: ['/1', '/3'], b: createGate('').route });
    const { body: check } = await api.post(`${monitor.path}/checks`);
    await api.delete(`/batches/${check.batch_id}`);
    expect(await monitor.ended(2)).toMatchObject({ status: 'failed', batch_id: null, added: 0 });
    expect((await monitor.read()).sites).toMatchObject([{ status: 'ok' }]);

    site.publish({ b: ['/2'] });
    expect(await monitor.checkAndReadChanges()).toEqual(['added /3']);
  });

  test('a check whose batch is cancelled ends as cancelled', async () => {
    const site = await startChangingSite({ a: ['/1'], b: createGate('').route });
    const monitor = await createMonitor(api, [site.origin]);
    const { body: check } = await api.post(`${monitor.path}/checks`);
    await api.post(`/batches/${check.batch_id}/cancel`);
    expect(await monitor.ended()).toMatchObject({ status: 'cancelled' });
  });

  test('a check whose only site is replaced ends as cancelled', async () => {
    const site = await startChangingSite({ a: ['/1'], b: createGate('').route });
    const monitor = await createMonitor(api, [site.origin]);
    await api.post(`${monitor.path}/checks`);
    await monitor.update({ urls: ['127.0.0.1:1'] });
    expect(await monitor.ended()).toMatchObject({ status: 'cancelled' });
  });

  test('a paused monitor has no next check until it is resumed', async () => {
    const schedule = { cron: '30 6 29 2 *', timezone: 'Asia/Tokyo' };
    const monitor = await createMonitor(api, ['127.0.0.1:1'], { schedule });
    expect(monitor.created.next_check_at).toMatch(/-02-28T21:30:00.000Z$/);

    expect((await monitor.update({ paused: true })).body).toMatchObject({
      paused: true,
      next_check_at: null,
    });
    expect((await monitor.update({ name: 'Shop' })).body).toMatchObject({ paused: true, schedule });
    expect((await monitor.update({ paused: false })).body).toMatchObject({
      name: 'Shop',
      next_check_at: monitor.created.next_check_at,
    });
  });

  test('a monitor keeps its last 1,000 checks, and names their batches', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin], { name: 'n'.repeat(200) });
    await embedded.query(
      `INSERT INTO monitor_checks (id, monitor_id, number, status, first_change, added)
       SELECT gen_random_uuid(), $1, n, 'completed', 0, n FROM generate_series(1, 1000) AS n`,
      [monitor.id],
    );
    const { batch_id } = await monitor.check();
    const { body } = await api.get(`${monitor.path}/checks?limit=1&page=1000`);
    expect(body).toMatchObject({ total: 1000, checks: [{ added: 2 }] });
    expect((await api.get(`/batches/${batch_id}`)).body.name).toMatch(/^Check of n{91}$/);
  });

  test('a check that cannot be admitted fails with the cause, sends one monitor.failing event and does not hide a later outage', async () => {
    const { events, webhook } = await startReceiver(tenant.api);
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(tenant.api, [site.origin], { webhook });
    await monitor.check();

    await makeDue(monitor.id);
    const rejected = { status: 'failed', batch_id: null, error_code: 'INSUFFICIENT_CREDITS' };
    expect(await monitor.ended(2)).toMatchObject(rejected);
    expect((await tenant.api.post(`${monitor.path}/checks`)).body).toMatchObject(rejected);
    await waitUntil(async () => (await monitor.read()).webhook.status === 'delivered');
    expect(events).toMatchObject([{ type: 'monitor.failing', data: { ...rejected, sites: [] } }]);
    expect((await monitor.read()).sites).toMatchObject([{ status: 'ok', message: null }]);

    await embedded.query('UPDATE workspaces SET balance_millis = 1000 WHERE id = $1', [
      monitor.created.workspace_id,
    ]);
    site.publish({ a: FORBIDDEN, b: FORBIDDEN });
    await monitor.check();
    await waitUntil(() => events.length === 2);
    expect(events[1]).toMatchObject({
      type: 'monitor.failing',
      data: { sites: [{ url: `${site.origin}/` }] },
    });
  });
});

test('sends monitor.changed and monitor.failing events', async () => {
  const { events, webhook } = await startReceiver();
  const [site, other] = [
    await startChangingSite({ a: ['/1'], b: ['/2'] }),
    await startChangingSite({ a: ['/1'], b: ['/2'] }),
  ];
  const monitor = await createMonitor(api, [site.origin, other.origin], { name: 'Two', webhook });
  await monitor.check();

  other.publish({ a: FORBIDDEN, b: FORBIDDEN });
  expect(await monitor.check()).toMatchObject({ status: 'completed', failed_sites: 1 });
  await waitUntil(() => events.length === 1);
  site.publish({ a: ['/1', '/3'] });
  const { id } = await monitor.check();
  await waitUntil(
    async () => events.length >= 2 && (await monitor.read()).webhook.status === 'delivered',
  );

  expect(events).toMatchObject([
    {
      type: 'monitor.failing',
      data: { monitor_id: monitor.id, sites: [{ url: `${other.origin}/` }] },
    },
    { type: 'monitor.changed', data: { id, monitor_name: 'Two', added: 1, removed: 0 } },
  ]);
  expect((await monitor.read()).sites).toMatchObject([
    { status: 'ok' },
    { status: 'failing', total: 2 },
  ]);
});

test('sends monitor.failing once for each unreadable or truncated sitemap, from the first check', async () => {
  const { events, webhook } = await startReceiver();
  const sites = [
    await startChangingSite({ a: ['/1'], b: FORBIDDEN }),
    await startChangingSite({ a: FORBIDDEN, b: FORBIDDEN }),
    await startChangingSite({ a: ['/1'], b: ['/2'] }),
  ];
  const origins = sites.map(({ origin }) => origin);
  const monitor = await createMonitor(api, origins, { webhook });
  const first = await monitor.check();
  await monitor.check();
  for (const { origin, publish } of [sites[0], sites[2]]) {
    publish({ a: `<urlset><url><loc>${origin}/1</loc></url><url><loc>${origin}/` });
  }
  const third = await monitor.check();

  await waitUntil(() => events.some(({ data }) => data.id === third.id));
  const alerts = events.map(({ type, data }) => [
    type,
    data.id,
    data.sites.map(({ url }) => origins.indexOf(new URL(url).origin)).toSorted((a, b) => a - b),
  ]);
  expect(alerts).toEqual([
    ['monitor.failing', first.id, [0, 1]],
    ['monitor.failing', third.id, [0, 2]],
  ]);
});

test("GET /batches omits a check's batch, and GET /batches/{id} names the check", async () => {
  const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
  const { body: batch } = await api.post('/batches', { urls: [site.origin] });
  const monitor = await createMonitor(api, [site.origin]);
  const { id, batch_id } = await monitor.check();
  const listed = (await api.get('/batches')).body;
  expect(listed).toMatchObject({ total: 1, batches: [{ id: batch.id, check: null }] });
  const { check } = (await api.get(`/batches/${batch_id}`)).body;
  expect(check).toEqual({ id, monitor_id: monitor.id });
});

test('GET /credits names the monitor of a charge or refund, and flags deleted runs and monitors', async () => {
  const server = { origin: embedded.server.origin, env: embedded.env };
  const { api: ownerApi } = await createTenant(server, { credits: 1 });
  const site = await startChangingSite({ a: ['/1'], b: createGate('').route });
  const { id, path } = await createMonitor(ownerApi, [site.origin], { name: 'Shop' });
  const { body: check } = await ownerApi.post(`${path}/checks`);
  await ownerApi.post(`/batches/${check.batch_id}/cancel`);

  for (const deleted of [false, true]) {
    const fields = { monitor: { id, name: 'Shop', deleted }, run_deleted: deleted };
    expect((await ownerApi.get('/credits')).body.entries).toMatchObject([
      { kind: 'refund', ...fields },
      { kind: 'charge', ...fields },
      { kind: 'grant', monitor: null, run_deleted: false },
    ]);
    await ownerApi.delete(path);
  }
});

describe('changing a monitor', () => {
  test('remaining sites keep their baselines, also for the URLs that new filters select', async () => {
    const [site, other] = [
      await startChangingSite({ a: ['/1'], b: ['/2'] }),
      await startChangingSite({ a: ['/8'], b: ['/9'] }),
    ];
    const monitor = await createMonitor(api, [site.origin]);
    await monitor.check();

    site.publish({ a: ['/1', '/3'] });
    await monitor.update({
      urls: [other.origin, site.origin, `${site.origin}/`],
      config: { timeout: 9000 },
    });
    expect(await monitor.check()).toMatchObject({ baselined: 2, total: 5 });
    expect(await monitor.readNewChanges()).toEqual(['added /3']);

    site.publish({ a: ['/1', '/4'] });
    await monitor.update({ urls: [site.origin], config: { excludePaths: ['^/2'] } });
    expect(await monitor.check()).toMatchObject({ baselined: 1, total: 2 });
    expect(await monitor.readNewChanges()).toEqual(['added /4', 'removed /3']);
  });

  test('add_urls and remove_urls keep the other sites', async () => {
    const monitor = await createMonitor(api, ['127.0.0.1:1', 'http://127.0.0.1:2']);
    await monitor.update({ add_urls: ['127.0.0.1:3', '127.0.0.1:1'] });
    const { body } = await monitor.update({ remove_urls: ['http://127.0.0.1:2/', '127.0.0.1:4'] });
    expect(body.urls).toEqual(['127.0.0.1:1', '127.0.0.1:3']);
    const emptied = await monitor.update({ remove_urls: body.urls });
    expectError(emptied, 400, 'INVALID_ATTRIBUTES', /^remove_urls: must leave at least one site/);
  });

  test('completes a map that started with the previous options', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const blocked = createGate(buildUrlset([`${site.origin}/2`]));
    site.publish({ b: blocked.route });
    const monitor = await createMonitor(api, [site.origin], { config: { includePaths: ['^/2'] } });
    await api.post(`${monitor.path}/checks`);
    await blocked.reached;
    await monitor.update({ config: {} });
    blocked.open();
    expect(await monitor.ended()).toMatchObject({ status: 'completed', total: 1 });

    expect(await monitor.check()).toMatchObject({ added: 0, baselined: 1, total: 2 });
  });

  test('sends header values, redacts them, and never sends them to a new origin', async () => {
    const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
    const monitor = await createMonitor(api, [site.origin], {
      config: { headers: { 'x-token': 's3cret' } },
    });
    const edited = await monitor.update({ config: { ...monitor.created.config, limit: 50 } });
    await monitor.check();

    expect(new Set(site.requests.map(({ headers }) => headers['x-token']))).toEqual(
      new Set(['s3cret']),
    );
    const responses = [monitor.created, edited.body, (await api.get('/monitors')).body];
    expect(JSON.stringify(responses) + embedded.server.output.stderr).not.toContain('s3cret');
    const moved = await monitor.update({ urls: ['127.0.0.2:1'] });
    expectError(
      moved,
      400,
      'INVALID_ATTRIBUTES',
      /^config\.headers\.x-token: .* http:\/\/127\.0\.0\.2:1/,
    );
  });
});

test('GET /monitors/{id}/changes filters by site and check_id in either order, as JSON or CSV', async () => {
  const sites = [
    await startChangingSite({ a: ['/0'], b: [] }),
    await startChangingSite({ a: ['/0'], b: [] }),
  ];
  const monitor = await createMonitor(api, [sites[0].origin, sites[1].origin]);
  const checks = [await monitor.check()];
  for (const paths of [{ a: ['/0', '/1', '/2', '/3'] }, { b: ['/4,x', '/5'] }]) {
    for (const site of sites) site.publish(paths);
    checks.push(await monitor.check());
  }
  const getChanges = (query) => api.get(`${monitor.path}/changes?${new URLSearchParams(query)}`);
  async function readAllPages(query) {
    const { changes, next, has_more } = (await getChanges(query)).body;
    expect(changes.length).toBeLessThanOrEqual(query.limit);
    if (query.after) expect(changes).not.toEqual([]);
    return has_more ? [...changes, ...(await readAllPages({ ...query, after: next }))] : changes;
  }

  const { changes: feed, next: end } = (await getChanges({})).body;
  expect(feed).toHaveLength(10);
  const site = sites[1].origin;
  const isOfSite = (change) => change.site === `${site}/`;
  for (const [filter, expected] of [
    [{ site }, feed.filter(isOfSite)],
    [{ check_id: checks[0].id }, []],
    [{ check_id: checks[1].id }, feed.slice(0, 6)],
    [{ check_id: checks[2].id, site }, feed.slice(6).filter(isOfSite)],
  ]) {
    for (const limit of [2, 3]) {
      expect(await readAllPages({ ...filter, limit })).toEqual(expected);
      const newestFirst = await readAllPages({ ...filter, limit, order: 'newest' });
      expect(newestFirst).toEqual(expected.toReversed());
    }
  }
  const afterCheck = await getChanges({ check_id: checks[1].id, after: end });
  expect(afterCheck.body).toEqual({ changes: [], next: end, has_more: false });

  await monitor.update({ remove_urls: [site] });
  const { at } = feed.findLast(isOfSite);
  const { stdout } = await runCli(
    ['monitors', 'changes', monitor.id, '--site', site, '--check', checks[2].id, '--format', 'csv'],
    { env: { MAPMILL_URL: embedded.server.origin, MAPMILL_API_KEY: API_KEY } },
  );
  expect(stdout.split('\n')).toEqual([
    'at,site,kind,url,reason,moved_to',
    `${at},${site}/,added,"${site}/4,x",,`,
    `${at},${site}/,added,${site}/5,,`,
    '',
  ]);

  for (const [field, value] of Object.entries({ site: '127.0.0.1:1', check_id: monitor.id })) {
    const rejected = await getChanges({ [field]: value, format: 'csv' });
    expect(rejected).toMatchObject({ status: 400, body: { details: [{ field }] } });
  }
});

describe('requests', () => {
  const body = { urls: ['127.0.0.1:1'], schedule: LEAP_DAY };

  test.for([
    ['schedule.cron', { schedule: { cron: '* * * * *' } }],
    ['schedule.timezone', { schedule: { ...LEAP_DAY, timezone: 'Mars/Olympus' } }],
    ['urls.1', { urls: ['127.0.0.1:1', 'ftp://127.0.0.1'] }],
    ['config.includePaths.0', { config: { includePaths: ['('] } }],
    ['config.headers.a', { config: { headers: { a: '[hidden]' } } }],
  ])('returns 400 for an invalid %s', async ([field, fields]) => {
    const monitor = await createMonitor(api, body.urls);
    for (const response of [
      await api.post('/monitors', { ...body, ...fields }),
      await monitor.update(fields),
    ]) {
      expect(response).toMatchObject({ status: 400, body: { details: [{ field }] } });
    }
    expect(await monitor.read()).toEqual(monitor.created);
  });

  test('a repeated Idempotency-Key creates one monitor and one check', async () => {
    const key = { 'Idempotency-Key': 'once' };
    const [first, second] = await Promise.all([1, 2].map(() => api.post('/monitors', body, key)));
    expect(second.body.id).toBe(first.body.id);
    expectError(
      await api.post('/monitors', { ...body, name: 'x' }, key),
      422,
      'IDEMPOTENCY_KEY_REUSED',
    );

    const check = async () =>
      (await api.post(`/monitors/${first.body.id}/checks`, undefined, key)).body.id;
    expect(await check()).toEqual(await check());
  });

  test("returns 404 for another workspace's monitor, and 403 for writes with a read-only key", async () => {
    const { path } = await createMonitor(api, body.urls);
    const { key } = (await api.post('/keys', { name: 'reader', scopes: ['runs:read'] })).body;
    const reader = createApiClient(embedded.server.origin, key);
    for (const [method, suffix, sent] of [
      ['PATCH', '', {}],
      ['DELETE', ''],
      ['POST', '/checks'],
    ] as const) {
      expectError(await tenant.api.call(method, path + suffix, sent), 404, 'MONITOR_NOT_FOUND');
      expectError(await reader.call(method, path + suffix, sent), 403, 'FORBIDDEN');
    }
    for (const suffix of ['', '/checks', '/changes', '/links']) {
      expectError(await tenant.api.get(path + suffix), 404, 'MONITOR_NOT_FOUND');
      expect((await reader.get(path + suffix)).status).toBe(200);
    }
  });

  test('monitors are listed newest first, with their URLs', async () => {
    const ids = [];
    for (let count = 0; count < 8; count++) ids.unshift((await createMonitor(api, body.urls)).id);
    const listed = (await api.get('/monitors?limit=7')).body;
    expect(listed.monitors).toMatchObject(ids.slice(0, 7).map((id) => ({ id, urls: body.urls })));
    expect((await api.get('/monitors?limit=7&page=2')).body.monitors[0].id).toBe(ids[7]);
    expect((await api.get('/monitors?page=99')).body).toEqual({
      monitors: [],
      page: 99,
      limit: 20,
      total: listed.total,
    });
  });

  test('a workspace has a limit on monitors', async () => {
    const { created } = await createMonitor(tenant.api, body.urls);
    const { total } = (await tenant.api.get('/monitors')).body;
    await embedded.query(
      `INSERT INTO monitors (id, workspace_id, config, cron, timezone)
       SELECT gen_random_uuid(), $1, '{}', '@daily', 'UTC' FROM generate_series(1, $2::int)`,
      [created.workspace_id, MAX_MONITORS - total],
    );
    expectError(await tenant.api.post('/monitors', body), 409, 'MONITOR_LIMIT_REACHED', /2,000/);
  });
});

test('mapmill monitors creates, checks, reads and pauses a monitor', async () => {
  const env = { MAPMILL_URL: embedded.server.origin, MAPMILL_API_KEY: API_KEY };
  const runMonitorsCommand = (...args) => runCli(['monitors', ...args], { env });
  const site = await startChangingSite({ a: ['/1'], b: ['/2'] });
  const created = await runMonitorsCommand(
    'create',
    site.origin,
    '--cron',
    LEAP_DAY.cron,
    '--name',
    'Docs\u001b[2J',
    '--exclude',
    '^/x',
  );
  const { id, config } = JSON.parse(created.stdout);
  expect(config.excludePaths).toEqual(['^/x']);
  await runMonitorsCommand('check', id, '--wait');
  site.publish({ a: ['/1', '/3'] });
  expect(JSON.parse((await runMonitorsCommand('check', id, '--wait')).stdout)).toMatchObject({
    added: 1,
  });

  const [changes, paused, bad] = await Promise.all([
    runMonitorsCommand('changes', id),
    runMonitorsCommand('pause', id, '--format', 'table'),
    runMonitorsCommand('update', id, '--cron', 'often'),
  ]);
  expect(JSON.parse(changes.stdout).changes).toMatchObject([
    { kind: 'added', url: `${site.origin}/3` },
  ]);
  expect(paused.stdout).toMatch(/Next check +paused/);
  expect(paused.stdout).not.toContain('\u001b');
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('schedule.cron') });
});
