import { expect, test } from 'vitest';
import { getPageKey } from './page-key.ts';
import { classifyLink } from './page-kinds.ts';
import { classifyQuery, stripTrackingParameters } from './queries.ts';

const toUrl = (href) => new URL(href, 'http://site.test');
const getKey = (href) => getPageKey(toUrl(href).href);

test.each([
  ['/a', 'https://www.site.test./a/'],
  ['/a/b', '/a//b/'],
  ['/', '/index.html'],
  ['/guide', '/guide/index.php'],
  ['/guide/', '/guide/Default.aspx'],
  ['/?p=1', '/index.php?p=1'],
  ["/~a-b_c.d!'()*", '/%7E%61%2db%5Fc%2Ed%21%27%28%29%2A'],
  ['/é', '/%c3%a9'],
  ['/日本a語', '/%E6%97%a5%e6%9C%AC%61%e8%aA%9E'],
  ['/a', '/a;JSESSIONID=0F3C.node1'],
  ['/a/b', '/(X(1)S(lit3py55t21z5v55vlm25s55))/a/b'],
])('%s and %s have the same page key', (a, b) => {
  expect(getKey(a)).toBe(getKey(b));
});

test.each([
  ['/a', '/A'],
  ['/a/b', '/a%2Fb'],
  ['/', '/genindex.html'],
  ['/a', '/a.html'],
  ['/a', '/a;type=b'],
  ['/wiki', '/wiki/(Film)'],
  ['/a?u=http://x', '/a?u=http:/x'],
  ['/a./b', '/a/b'],
])('%s and %s have different page keys', (a, b) => {
  expect(getKey(a)).not.toBe(getKey(b));
});

test.each([
  ['?utm_source=a&id=1&fbclid=b', '?id=1'],
  ['?PHPSESSID=9f8e', ''],
  ['?sid=0123456789abcdef0123456789abcdef&t=4', '?t=4'],
  ['?sid=12&session_id=7&ref=AB12', '?sid=12&session_id=7&ref=AB12'],
  ['?ref=footer', ''],
  ['?PHPSESSID=9f8e;topic=3;a=1', '?topic=3;a=1'],
  ['?f=a;b=2&ocid=x&sid=9f8e7d6c5b4a3921', '?f=a;b=2'],
  ['?', ''],
])('without tracking, %s is "%s"', (search, expected) => {
  expect(stripTrackingParameters(search)).toBe(expected);
});

test.each(
  Object.entries({
    names_page: [
      '/?x',
      '/a.php?x=1',
      '/a?p=7',
      '/a?productId=7&sort=x',
      '/a?page=about',
      '/a?v=k3',
      '/cgi-bin/show?x=1',
      '/a.jsf?x=1',
      '/git?o=a;id=7',
    ],
    view: ['/a?page=2', '/a?sort=x&color=red', '/a?lang=de', '/a/?C=N;O=D', '/a?filter.v.size=1'],
    unknown: ['/a?x=1', '/a?stueck=1&page=2', '/search?q=lamp'],
  }).flatMap(([role, hrefs]) => hrefs.map((href) => [href, role])),
)('the query of %s has the role %s', (href, role) => {
  expect(classifyQuery(toUrl(href).pathname, toUrl(href).search)).toBe(role);
});

test.each(
  Object.entries({
    page: `/terms.pdf /about/history /history/1914 /services/print /tags/node.js /products/feed
      /docs/cli/login /help/logout /docs/feed /library/register.html /blog/how-to-log-in /sitemap /sitemap.html
      /index.php?action=products /index.php?title=Login /w/index.php?title=A&action=view /cart
      /index.php?page=print /part?rev=b /2020/history /api/users/delete /edit /wiki/Special:AllPages
      /index.php/File:A.png /lib/exe/fetch.php?media=a.pdf /2026/05/12/history /index.php?action=index
      /pmwiki.php?n=A&action=browse /wiki/A/History /2.0/history/ /password-managers /a?print=0 /?p=m.git;a=log`,
    asset:
      '/_sources/a/b.rst.txt /a.JPG /a.css?v=2 /js/a.js /a.svg /lib/exe/fetch.php?media=a.png /lib/exe/detail.php?media=a.png&id=b',
    feed: `/feed/ /blog/feed /post/feed/atom/ /atom.xml /a.rss /?feed=rss2 /a?format=feed /feed.php
      /?p=m.git;a=rss /index.php?action=.xml;type=rss /feeds/posts/default`,
    sitemap: '/sitemap.xml /seo/site-map.xml /a.xml.gz /?sitemap=index /doku.php?do=sitemap',
    action: `/logout /en/users/sign_out /my-account/customer-logout/ /login.php /wp-login.php /register
      /wp-admin/ /node/12/edit /node/12/revisions /comment/reply/node/3 /cart/add/7 /posts/3/delete
      /a?add-to-cart=7 /a?replytocom=2 /a?print=1 /a?_wpnonce=1 /ucp.php?mode=logout /?page=logout
      /index.php?title=A&oldid=3 /index.php?title=A&action=credits /doku.php?id=a&do=backlink
      /doku.php?id=a&rev=3 /wiki/Special:UserLogin /wiki/Special:WhatLinksHere/A /a?do=revisions
      /index.php?route=account/logout /index.php?task=user.logout /a?action=purge /a?do=subscribe
      /a?do=export_pdf /pmwiki.php?n=A&action=source /index.php?action=printpage;topic=1.0 /a?print
      /newreply.php?t=1 /print.php?id=3 /pages/editpage.action /docs/wp-login.php /user/password
      /accounts/password/reset/ /customer/account/create/ /wiki/A/_history /a?view=print /threads/a.1/reply`,
  }).flatMap(([kind, hrefs]) => hrefs.split(/\s+/).map((href) => [href, kind])),
)('%s is of the kind %s', (href, kind) => {
  expect(classifyLink(toUrl(href))).toBe(kind);
});
