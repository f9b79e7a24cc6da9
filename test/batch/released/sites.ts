// The sites from which the fixtures in this directory were mapped, through a proxy. They contain
// URLs that newer versions list differently. Changing them invalidates the fixtures.
import { buildHtmlPage, buildRobotsTxt, buildUrlset } from '../../support/site.ts';

export const SITES = ['http://shop.test', 'http://blog.test/', 'http://www.plain.test/home'];

const anchors = (...paths) => paths.map((path) => `<a href="${path}">Link</a>`).join('');

function feed(...posts) {
  const items = posts.map(
    (post) => `<item><title>${post}</title><link>http://blog.test/${post}</link></item>`,
  );
  return `<rss version="2.0"><channel>${items.join('')}</channel></rss>`;
}

export const SHOP_PAGES = [
  '/about/',
  '/about/index.html',
  '/item.php?id=1',
  '/item.php?id=2',
  '//sale',
  '/%7Ejo',
  '/~jo',
  '/cart;jsessionid=0123456789ABCDEF0123456789ABCDEF',
  '/old',
].map((path) => `http://shop.test${path}`);

export const routes = () => ({
  'http://shop.test/': buildHtmlPage(anchors('/logo.png', '/wp-login.php', '/?p=7', '/contact')),
  'http://shop.test/robots.txt': buildRobotsTxt('http://shop.test/sitemap.xml'),
  'http://shop.test/sitemap.xml': buildUrlset(SHOP_PAGES),
  'http://blog.test/': buildHtmlPage(
    '',
    '<link rel="alternate" type="application/rss+xml" href="/feed.xml">',
  ),
  'http://blog.test/feed.xml': feed('second', 'first'),
  'http://www.plain.test/home': buildHtmlPage(anchors('/a', '/b')),
});
