import { parseSitemap, RobotsTxtFile } from '@crawlee/utils';

const [origin = '', limit] = process.argv.slice(2);
const robots = await RobotsTxtFile.find(origin);
const urls: string[] = [];
for await (const { loc } of parseSitemap(
  robots.getSitemaps().map((url) => ({ type: 'url', url })),
)) {
  if (urls.push(loc) === Number(limit)) break;
}
// Exits explicitly, because `break` leaves a download open.
process.stdout.write(`${urls.join('\n')}\n`, () => process.exit());
