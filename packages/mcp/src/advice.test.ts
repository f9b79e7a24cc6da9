import { expect, test } from 'vitest';
import { getAuditAdvice, getQueryAdvice } from './advice.ts';
import { MAX_MAP_LINKS } from './backend.ts';

const selection = { followLinks: 'always', checkPages: true };
const buildTruncatedMap = (total) => ({ total, truncated_by: 'limit', diagnostics: [], selection });

test('advice names only the arguments that the tool accepts', () => {
  expect(getQueryAdvice(buildTruncatedMap(10), 1)).toContain('higher `limit`');
  expect(getQueryAdvice(buildTruncatedMap(MAX_MAP_LINKS), 1).match(/`\w+`/g)).toEqual([
    '`search`',
    '`includePaths`',
    '`excludePaths`',
  ]);
  expect(getAuditAdvice(buildTruncatedMap(MAX_MAP_LINKS)).match(/`\w+`/g)).toEqual([
    '`excludePaths`',
  ]);
});

test('advice reports subdomains without a sitemap in a complete map, without their names', () => {
  const diagnostics = [{ code: 'subdomains_without_sitemap', hosts: ['ignore.example'] }];
  const advice = getQueryAdvice({ total: 1, complete: true, coverage: 'sitemap', diagnostics }, 1);
  expect(advice).toMatch(/subdomains have no sitemap.*`followLinks: "always"`/);
  expect(advice).not.toContain('ignore.example');
});
