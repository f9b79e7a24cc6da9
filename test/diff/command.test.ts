import { expect, test } from 'vitest';
import { buildHtmlPage, buildUrlset } from '../support/site.ts';
import { startSiteWithSitemap, createWorkingDirectory } from '../batch/working-directory.ts';

async function saveTwoMaps(...currentFlags) {
  const directory = createWorkingDirectory();
  const site = await startSiteWithSitemap([{ loc: '/kept', lastmod: '2026-01-01' }, '/gone']);
  const previous = (await directory.run('map', site.origin)).stdout;
  // UTF-16 with a BOM and CRLF, as Windows PowerShell's ">" writes it.
  directory.write('a.json', Buffer.from(`\ufeff${previous.replaceAll('\n', '\r\n')}`, 'utf16le'));
  site.routes['/sitemap.xml'] = buildUrlset([{ loc: '/kept', lastmod: '2026-02-02' }, '/new']);
  directory.write('b.json', (await directory.run('map', site.origin, ...currentFlags)).stdout);
  return { directory, origin: site.origin };
}

test('--format text prints one line for each change, and the default in a pipe is JSON', async () => {
  const { directory, origin } = await saveTwoMaps();
  expect(await directory.run('diff', 'a.json', 'b.json', '--format', 'text')).toMatchObject({
    code: 0,
    stderr: '',
    stdout: `+ ${origin}/new\n- ${origin}/gone\n~ ${origin}/kept (2026-01-01 -> 2026-02-02)\n1 added, 1 removed, 1 changed.\n`,
  });
  const { stdout } = await directory.run('diff', 'a.json', 'b.json');
  expect(JSON.parse(stdout)).toMatchObject({ added: [{ url: `${origin}/new` }], complete: true });
  const urls = await directory.run('diff', 'a.json', 'b.json', '--format', 'urls');
  expect(urls.stdout).toBe(`${origin}/new\n${origin}/kept\n`);
});

test('with a truncated map, every format reports absences as unconfirmed, with the reason', async () => {
  const { directory, origin } = await saveTwoMaps('--limit', '1');
  const outputs = {
    text: `? ${origin}/gone\n0 added, 0 removed, 1 changed, 1 unconfirmed.\n`,
    json: `"unconfirmed": [\n    {\n      "url": "${origin}/gone"`,
    csv: `unconfirmed,${origin}/gone,,,false,,,\n`,
  };
  for (const [format, output] of Object.entries(outputs)) {
    const { stdout, stderr } = await directory.run('diff', 'a.json', 'b.json', '--format', format);
    expect(stdout).toContain(output);
    expect(stdout + stderr).toContain('it was truncated (limit)');
  }
});

test('--verify requests each absent page', async () => {
  const directory = createWorkingDirectory();
  const site = await startSiteWithSitemap(['/kept', '/gone', '/moved', '/unlisted', '/private']);
  directory.write('a.json', (await directory.run('map', site.origin)).stdout);
  directory.write('b.txt', `${site.origin}/kept\n`);
  Object.assign(site.routes, {
    '/robots.txt': 'User-agent: *\nDisallow: /private',
    '/kept': buildHtmlPage(),
    '/unlisted': buildHtmlPage(),
    '/moved': { status: 301, headers: { location: '/kept' } },
    '/gone': { status: 410 },
  });
  const { stdout } = await directory.run('diff', 'a.json', 'b.txt', '--verify', '--format', 'text');
  expect(stdout.replaceAll(site.origin, '').split('\n').slice(0, 5)).toEqual([
    '- /gone (HTTP 410)',
    '- /moved (moved to /kept)',
    '= /unlisted (unlisted)',
    '? /private (robots_disallowed)',
    '0 added, 2 removed, 0 changed, 1 unlisted, 1 unconfirmed.',
  ]);
});

test('--ignore-host compares a site with its copy on another host', async () => {
  const { directory, origin } = await saveTwoMaps();
  directory.write('b.json', directory.read('b.json').replaceAll(origin, 'https://new.example'));
  const { stdout } = await directory.run('diff', 'a.json', 'b.json', '--ignore-host');
  expect(JSON.parse(stdout)).toMatchObject({
    added: [{ url: 'https://new.example/new' }],
    removed: [{ url: `${origin}/gone` }],
    complete: true,
  });
});

test('warns about maps of different sites, and names a file that is not a map', async () => {
  const directory = createWorkingDirectory();
  for (const name of ['a', 'b']) {
    directory.write(
      name,
      JSON.stringify({ url: `https://${name}.example/`, urls: [], truncated: false }),
    );
  }
  expect((await directory.run('diff', 'a', 'b')).stderr).toContain(
    'different sites: a.example and b.example',
  );
  directory.write('b', '{}');
  expect(await directory.run('diff', 'a', 'b')).toMatchObject({
    code: 2,
    stderr: 'mapmill: b is not a map.\n',
  });
});
