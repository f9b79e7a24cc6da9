import { defineConfig, type OxlintOverride } from 'oxlint';

/** Workspaces that import no other, and that any other may import. */
const LEAF_WORKSPACES = ['concurrency', 'text'];

/** The workspaces that each workspace may import. apps/cli may import any. */
const WORKSPACE_IMPORTS = {
  'packages/contracts': [],
  'packages/urls': ['contracts'],
  'packages/results': ['contracts', 'urls'],
  'packages/http': ['contracts'],
  'packages/crawler': ['contracts', 'urls', 'results', 'http'],
  'packages/site-list': ['contracts', 'urls', 'results'],
  'packages/mcp': ['contracts', 'urls', 'results'],
  'packages/store': ['contracts', 'urls'],
  'packages/queue': ['contracts'],
  'packages/embedded-db': ['contracts'],
  'packages/sdk': ['contracts'],
  'apps/api': ['contracts', 'urls', 'results', 'site-list', 'mcp', 'store', 'queue'],
  'apps/worker': ['contracts', 'urls', 'results', 'http', 'crawler', 'store', 'queue'],
  'apps/dashboard': ['contracts', 'urls', 'results', 'site-list', 'sdk'],
};

/** The directories of packages/crawler/src that each one may import. None imports the files at the top. */
const CRAWLER_IMPORTS = {
  model: [],
  parsers: ['model'],
  state: ['model'],
  output: ['model', 'state'],
  download: ['model', 'parsers', 'state'],
  discovery: ['model', 'parsers', 'state', 'download'],
  handlers: ['model', 'parsers', 'state', 'download', 'discovery', 'output'],
};

const MAX_DIRECTORY_DEPTH = 3;

function restrictImports(files: string, ...groups: string[][]): OxlintOverride {
  const patterns = groups.map((group) => ({ group }));
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

function excludeWorkspaces(allowed: string[]): string[] {
  const exceptions = [...LEAF_WORKSPACES, ...allowed].flatMap((name) => [
    `!@mapmill/${name}`,
    `!@mapmill/${name}/*`,
  ]);
  return ['@mapmill/*', '@mapmill/*/*', '../**/src/**', ...exceptions];
}

/** Patterns match the import's text, so each depth of nesting has its own way up to src. */
function buildCrawlerRules(directory: string, allowed: string[]): OxlintOverride[] {
  return Array.from({ length: MAX_DIRECTORY_DEPTH }, (_, depth) => {
    const src = '../'.repeat(depth + 1);
    return restrictImports(
      `packages/crawler/src/${directory}/${'*/'.repeat(depth)}*`,
      excludeWorkspaces(WORKSPACE_IMPORTS['packages/crawler']),
      [`${src}**`, ...[directory, ...allowed].map((name) => `!${src}${name}/**`)],
    );
  });
}

const buildUnsafeAnyRules = (level: 'error' | 'off') => ({
  'typescript/no-unsafe-argument': level,
  'typescript/no-unsafe-assignment': level,
  'typescript/no-unsafe-call': level,
  'typescript/no-unsafe-member-access': level,
  'typescript/no-unsafe-return': level,
});

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist', 'prisma/generated', 'prisma/migrations'],
  rules: {
    eqeqeq: 'error',
    'prefer-const': 'error',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'typescript/no-explicit-any': 'error',
    'typescript/no-misused-promises': 'error',
    ...buildUnsafeAnyRules('error'),
    'unicorn/filename-case': ['error', { case: 'kebabCase' }],
  },
  overrides: [
    ...Object.entries(WORKSPACE_IMPORTS).map(([workspace, allowed]) =>
      restrictImports(`${workspace}/src/**`, excludeWorkspaces(allowed)),
    ),
    ...Object.entries(CRAWLER_IMPORTS).flatMap(([directory, allowed]) =>
      buildCrawlerRules(directory, allowed),
    ),
    // A command.ts loads its directory with `import()`, which import/no-cycle does not follow.
    restrictImports('apps/cli/src/*/**', ['**/command.ts']),
    { files: ['**/*.test.{ts,tsx}', 'test/**', 'bin/**'], rules: buildUnsafeAnyRules('off') },
  ],
});
