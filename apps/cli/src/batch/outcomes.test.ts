import { expect, test } from 'vitest';
import { describeResult } from './outcomes.ts';

const describeMap = (codes, fields) =>
  describeResult({
    total: 3,
    warnings: [],
    diagnostics: codes.map((code) => ({ code })),
    ...fields,
  });

test('an incomplete sitemap has its own reason, and the message names --follow-links', () => {
  expect(describeMap(['sitemap_incomplete'], { coverage: 'sitemap' })).toMatchObject({
    status: 'partial',
    reason: 'sitemap_incomplete',
    message: expect.stringContaining('--follow-links always'),
  });
});

test('the message of a complete map reports subdomains without a sitemap', () => {
  const { message } = describeMap(['subdomains_without_sitemap'], { complete: true });
  expect(message).toContain('subdomains have no sitemap');
});

test('an option without a flag is suggested through --config', () => {
  const { message } = describeMap([], { total: 0, reason: 'robots_disallowed' });
  expect(message).toContain(`--config '{"respectRobotsTxt":false}'`);
});
