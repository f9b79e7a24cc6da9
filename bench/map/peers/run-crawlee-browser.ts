import { execFileSync } from 'node:child_process';
import { Configuration, log, PlaywrightCrawler } from '@crawlee/playwright';

const TAB_COUNT = 8;

const [origin = ''] = process.argv.slice(2);
const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const urls: string[] = [];
log.setLevel(log.LEVELS.OFF);
const crawler = new PlaywrightCrawler(
  {
    minConcurrency: TAB_COUNT,
    maxConcurrency: TAB_COUNT,
    launchContext: { launchOptions: { executablePath } },
    async requestHandler({ page, request, enqueueLinks }) {
      // The earliest correct moment: the app renders its heading and its links together.
      await page.waitForSelector('h1');
      urls.push(request.url);
      await enqueueLinks();
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run([`${origin}/`]);
console.log(urls.join('\n'));
