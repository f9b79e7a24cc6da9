import { strictEqual } from 'node:assert';
import { formatCount } from '@mapmill/text';
import { getSitemapErrors, WIKI } from '../site/site-shape.ts';
import { measureElapsedMs, formatMs, withSite, type Scenario } from './measure.ts';

const AUDIT = { followLinks: 'always', checkPages: true, limit: 100_000 } as const;

/** Times an audit of a wiki with `articles` pages, and the request for its findings. */
export function createAuditScenario(articles: number): Scenario {
  return ({ client }) => {
    const shape = { ...WIKI, articles, hasSitemapErrors: true };
    return withSite(shape, async (url) => {
      const { id } = await client.map({ url, config: AUDIT });
      const runMs = await measureElapsedMs(() => client.runs.wait(id, { links: false }));
      const readMs = await measureElapsedMs(async () => {
        const { findings } = await client.runs.audit(id);
        const urls = findings.flatMap((finding) => finding.urls);
        strictEqual(urls.length, Object.values(getSitemapErrors(shape)).flat().length);
      });
      return {
        [`An audit of ${formatCount(articles, 'page')}: its run, its findings`]: `${formatMs(runMs)}, ${formatMs(readMs)}`,
      };
    });
  };
}
