import { join } from 'node:path';
import { build } from 'tsdown';
import { createFile, type SiteFile } from './site-files.ts';
import { getRoutePath, type AppShape } from './site-shape.ts';

const LINKS_PER_ROUTE = 10;
const SHELL =
  '<!doctype html><html lang="en"><head><meta charset="utf-8"><script type="module" src="/app.js"></script></head><body><div id="root"></div></body></html>';

/** Builds a client-rendered app, keyed by path. Its routes form a tree and all serve one shell. */
export async function buildAppFiles({ routes }: AppShape): Promise<Map<string, SiteFile>> {
  const script = createFile('text/javascript', await bundleApp());
  const files = new Map([['/app.js', { ...script, cacheControl: 'max-age=3600' } as SiteFile]]);
  for (let route = 0; route < routes; route += 1) {
    const links = Array.from({ length: LINKS_PER_ROUTE }, (_, i) => route * LINKS_PER_ROUTE + i + 1)
      .filter((child) => child < routes)
      .map(getRoutePath);
    const data = { title: `Item ${route}`, text: `The description of item ${route}.`, links };
    files.set(`/api/${route}.json`, createFile('application/json', JSON.stringify(data)));
    files.set(getRoutePath(route), createFile('text/html', SHELL));
  }
  return files;
}

async function bundleApp(): Promise<string> {
  const { bundles } = await build({
    config: false,
    entry: join(import.meta.dirname, 'catalog-app.ts'),
    platform: 'browser',
    define: { 'process.env.NODE_ENV': '"production"' },
    deps: { onlyBundle: false },
    minify: true,
    dts: false,
    write: false,
    clean: false,
    logLevel: 'error',
  });
  const chunk = bundles[0]?.chunks.find(({ type }) => type === 'chunk');
  if (chunk?.type !== 'chunk') throw new Error('tsdown produced no chunk for catalog-app.ts.');
  return chunk.code;
}
