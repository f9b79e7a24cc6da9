import Sitemapper from 'sitemapper';

// sitemapper neither reads robots.txt nor stops at a limit, so it receives the sitemap index URL.
const [origin = '', limit = Infinity] = process.argv.slice(2);
const { sites } = await new Sitemapper().fetch(`${origin}/sitemap.xml`);
process.stdout.write(`${sites.slice(0, Number(limit)).join('\n')}\n`, () => process.exit());
