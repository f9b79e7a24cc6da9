import { expect, test } from 'vitest';
import { isUsuallyOmitted } from './usual-omissions.ts';

const OMITTED =
  `/page/2 /blog/page/3/ /blog?page=2 /?paged=2 /tag/news /tags/ /category/a/b/ /product-category/lamps/
  /author/ann/ /2026/ /2026/05/ /?m=202605 /?cat=1 /search /search.html /?s=lamp /cart /my-account/orders /login
  /terms.pdf /a.zip /feed/ /shop?sort=price /shop?color=red /_sources/index.rst.txt`.split(/\s+/);
const EXPECTED =
  `/ /pricing /blog/post-2 /2026/05/hello /?p=12 /?page_id=2 /index.php?title=Lamp /research
  /cartography /tagline /accounting /pages/about /guide.html /pricing?utm_source=home`.split(/\s+/);

test('isUsuallyOmitted matches only the links that complete sitemaps omit', () => {
  const omitted = [...OMITTED, ...EXPECTED].filter((href) =>
    isUsuallyOmitted(new URL(href, 'http://site.test')),
  );
  expect(omitted).toEqual(OMITTED);
});
