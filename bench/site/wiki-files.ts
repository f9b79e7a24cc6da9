import {
  createFile,
  buildHtmlPage,
  buildRobotsTxt,
  buildUrlset,
  type SiteFile,
} from './site-files.ts';
import { getArticlePath, getSitemapErrors, type WikiShape } from './site-shape.ts';

const LINKS = 40;
const LINKS_ONLY_LINKS = 50;
const CHILDREN = 10;
const WORDS_PER_PARAGRAPH = 60;
const WORDS =
  'river granite harbour mill valley bridge copper market forest chapel island meadow'.split(' ');

/** Builds a wiki's files, keyed by path. Its home page links to the first article only. */
export function buildWikiFiles(shape: WikiShape, origin: string): Map<string, SiteFile> {
  const files = new Map([['/', buildHtmlPage('Home', buildLink(0))]]);
  for (let page = 0; page < shape.articles; page += 1) {
    files.set(getArticlePath(page), buildArticle(page, shape));
  }
  if (!shape.hasSitemapErrors) return files;

  const { missing, dead } = getSitemapErrors(shape);
  const listed = [...files.keys(), ...dead].filter((path) => !missing.includes(path));
  return files
    .set('/robots.txt', buildRobotsTxt(origin))
    .set(
      '/sitemap.xml',
      createFile('application/xml', buildUrlset(listed.map((path) => origin + path))),
    );
}

/** About 25 kB: a shared menu of `LINKS` links, and another `LINKS` links in the text. */
function buildArticle(page: number, { articles, isLinksOnly }: WikiShape): SiteFile {
  const linkCount = isLinksOnly ? LINKS_ONLY_LINKS : LINKS;
  let menu = '';
  let text = '';
  for (let index = 0; index < linkCount; index += 1) {
    // The first links form a tree that reaches every article. The rest are pseudorandom.
    const pseudorandom = Math.imul(page + 1, 104_729 * index) >>> 0;
    const target = (index < CHILDREN ? page * CHILDREN + index : pseudorandom) % articles;
    if (isLinksOnly) {
      text += buildLink(index) + buildLink(target);
      continue;
    }
    menu += `<li class="nav-entry">${buildLink(index)}</li>`;
    text += `<div class="section"><p>${buildParagraph(page, index)} <em>see</em> ${buildLink(target)}</p></div>\n`;
  }
  const title = `Article ${page}`;
  return buildHtmlPage(title, `<nav><ul>${menu}</ul></nav><main><h1>${title}</h1>${text}</main>`);
}

function buildParagraph(page: number, paragraph: number): string {
  const getWord = (index: number) => WORDS[(page + index * (paragraph + index)) % WORDS.length];
  return Array.from({ length: WORDS_PER_PARAGRAPH }, (_, index) => getWord(index)).join(' ');
}

function buildLink(page: number): string {
  const text = `${WORDS[page % WORDS.length]} ${page}`;
  return `<a href="${getArticlePath(page)}" class="wikilink" title="Article ${page}">${text}</a>`;
}
