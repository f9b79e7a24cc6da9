import { BLOG, DOCS, pageCount, type SiteShape } from '../site/site-shape.ts';
import {
  measureMedianTimes,
  formatMs,
  countOccurrences,
  withSite,
  type Scenario,
} from './measure.ts';
import { fetchBytes } from './platform.ts';

const LINK = '"source":';

/** A synchronous small map against the library. */
export const smallMap: Scenario = (platform, library) =>
  withSite(DOCS, async (url) => {
    const times = await measureMedianTimes(
      {
        async library() {
          const { links } = await library.map(url);
          return () => links.length;
        },
        async task() {
          const bytes = await fetchBytes(platform, '/api/v1/task', { attributes: { url } });
          return () => countOccurrences(bytes, LINK);
        },
        async firecrawl() {
          const bytes = await fetchBytes(platform, '/v2/map', { url });
          return () => countOccurrences(bytes, '"url":');
        },
      },
      { rounds: 60, warmUps: 10, expected: pageCount(DOCS) },
    );
    return {
      'Small map (300 links), library': formatMs(times.library),
      'Added by `POST /task`': formatMs(times.task - times.library),
      'Added by `POST /v2/map`': formatMs(times.firecrawl - times.library),
    };
  });

/** POST to the last byte of a 100,000-link result, against the library. */
function createLargeMapScenario(name: string, shape: SiteShape): Scenario {
  return (platform, library) =>
    withSite(shape, async (url) => {
      const config = { limit: 100_000 };
      const times = await measureMedianTimes(
        {
          async library() {
            const { links } = await library.map(url, config);
            return () => links.length;
          },
          async server() {
            const { id } = await platform.client.map({ url, config });
            const bytes = await fetchBytes(platform, `/api/v1/runs/${id}?wait=120`);
            return () => countOccurrences(bytes, LINK);
          },
        },
        { rounds: 7, expected: config.limit },
      );
      const ratio = (times.server / times.library).toFixed(2);
      return {
        [`100,000 links (${name}), POST to last byte`]: `${formatMs(times.server)}, ${ratio}x the library`,
      };
    });
}

export const blogMap = createLargeMapScenario('blog', BLOG);

export const denseMap = createLargeMapScenario('two gzip files', {
  documents: 2,
  entriesEach: 50_000,
  latencyMs: 30,
  gzip: true,
});
