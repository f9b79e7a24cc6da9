import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { defineConfig, type Rolldown, type UserConfig } from 'tsdown';

const DASHBOARD = 'apps/dashboard/dist';
const PACKAGE_ROOT = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** Writes `licenses/<package>.txt` for each package whose code is in the bundle. */
const licenceNotices: Rolldown.Plugin = {
  name: 'licence-notices',
  generateBundle(_options, bundle) {
    const roots = new Map<string, string>();
    for (const file of Object.values(bundle)) {
      for (const id of file.type === 'chunk' ? file.moduleIds : []) {
        const [root, name] = PACKAGE_ROOT.exec(id) ?? [];
        if (root && name) roots.set(name.replace(/[\\/]/, '-'), root);
      }
    }
    for (const [name, root] of roots) {
      const notices = readdirSync(root).filter((file) => NOTICE_FILE.test(file));
      // A package without a licence file names its licence and author in its manifest.
      const files = notices.length > 0 ? notices : ['package.json'];
      const source = files.map((file) => readFileSync(join(root, file), 'utf8')).join('\n');
      this.emitFile({ type: 'asset', fileName: `licenses/${name}.txt`, source });
    }
  },
};

/** encoding-sniffer needs only the names of encodings. The code pages are imported on demand. */
const snifferWithoutCodePages: Rolldown.Plugin = {
  name: 'sniffer-without-code-pages',
  resolveId: {
    filter: { id: /^@exodus\/bytes\/encoding\.js$/ },
    handler(_id, importer) {
      const isSniffer = importer?.includes('encoding-sniffer');
      return isSniffer ? this.resolve('@exodus/bytes/encoding-lite.js', importer) : null;
    },
  },
};

const GOT_STUB = '\0got-stub';
const GOT_STUB_SOURCE = `
  class Stub {}
  export { Stub as default, Stub as CacheError, Stub as Http2ServerResponse, Stub as constants };`;

/** Omits got's HTTP cache, DNS cache and HTTP/2 client, which packages/http never enables. */
const gotWithoutUnusedFeatures: Rolldown.Plugin = {
  name: 'got-without-unused-features',
  resolveId: {
    order: 'pre',
    filter: { id: /^(?:cacheable-request|node:http2|\.\/utils\/(?:http2-client|dns-cache)\.js)$/ },
    handler: (_id, importer = '') => (PACKAGE_ROOT.exec(importer)?.[1] === 'got' ? GOT_STUB : null),
  },
  load: (id) => (id === GOT_STUB ? GOT_STUB_SOURCE : null),
};

/** got's validator creates `Intl.ListFormat`s on import, which takes 20 ms, for its error messages. */
const lazyListFormats: Rolldown.Plugin = {
  name: 'lazy-list-formats',
  transform: {
    filter: { id: /@sindresorhus.is/ },
    handler: (code) =>
      code.replace(/new Intl\.ListFormat\([^)]*\)/g, '{ format: (list) => $&.format(list) }'),
  },
};

const REQUIRED = '\0required:';

/**
 * Loads Node's own modules with `require`. An `import` reads every export at once, and so runs each
 * lazy getter: that of `http.WebSocket` alone loads all of undici.
 */
const requiredBuiltins: Rolldown.Plugin = {
  name: 'required-builtins',
  resolveId: {
    order: 'pre',
    handler(id, _importer, { kind }) {
      // `require` itself comes from node:module.
      const isCandidate = kind === 'import-statement' && id !== 'node:module';
      return isCandidate && isBuiltin(id) ? REQUIRED + id : null;
    },
  },
  load: (id) =>
    id.startsWith(REQUIRED) ? `module.exports = require('${id.slice(REQUIRED.length)}');` : null,
};

/**
 * Each chunk takes along what it imports, unless an earlier one has it. Split automatically, a map
 * would load fifty files, which is a twentieth of a small one's time.
 */
const CHUNKS = [
  { name: 'node', test: REQUIRED },
  { name: 'zod', test: /node_modules.zod/ },
  { name: 'commands', test: /cli.src.(?:\w+.command|failure)\.ts$|contracts.src.version\.ts$/ },
  { name: 'sitemap-parser', test: /(?:sitemap-parser|thread.messages)\.ts$/ },
  { name: 'map', test: /cli.src.map.map-site\.ts$/ },
];

// The root's `dependencies` stay external. The workspaces and everything else that they import are
// bundled, because a small map is mostly start-up. Chunks lie beside the entries, so that code
// finds threads and copied folders from `import.meta.url`.
const common = {
  platform: 'node',
  target: 'node26',
  fixedExtension: false,
  report: false,
  plugins: [licenceNotices, snifferWithoutCodePages, gotWithoutUnusedFeatures, lazyListFormats],
} satisfies UserConfig;

export default defineConfig([
  {
    ...common,
    name: 'command',
    entry: {
      cli: 'apps/cli/src/main.ts',
      'database-thread': 'packages/embedded-db/src/database-thread.ts',
      'parser-thread': 'packages/crawler/src/parsers/thread/parser-thread.ts',
      'shard-thread': 'apps/cli/src/batch/shard-thread.ts',
      'isolated-map-process': 'apps/worker/src/isolated-map-process.ts',
    },
    // The installed zod is about a hundred files, most of them never used.
    deps: { onlyBundle: false, alwaysBundle: [/^zod(?:\/|$)/] },
    dts: false,
    plugins: [...common.plugins, requiredBuiltins],
    outputOptions: {
      comments: { jsdoc: false },
      codeSplitting: { groups: CHUNKS },
    },
    copy: [
      { from: 'prisma/migrations/**/*.json', flatten: false },
      // `npm run build` builds the dashboard first; tsdown alone does without it.
      ...(existsSync(DASHBOARD) ? [{ from: DASHBOARD, rename: 'dashboard' }] : []),
    ],
  },
  {
    ...common,
    name: 'library',
    // One build, so that both entries share one MapmillError.
    entry: { index: 'apps/cli/src/library.ts', sdk: 'packages/sdk/src/index.ts' },
    deps: { onlyBundle: false },
    dts: true,
    // A chunk's hash does not cover its code, so the two builds would overwrite each other's.
    outputOptions: { chunkFileNames: 'lib-[name]-[hash].js' },
  },
]);
