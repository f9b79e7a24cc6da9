import {
  createEntries,
  createSource,
  findDeclaredRoot,
  InventoryError,
  loadHtmlParser,
  type InventoryReader,
} from './reader.ts';

const PATH_TO_ROOT = /\b(?:var|const|let) path_to_root = "([./]*)"/;
const CHAPTER_LIST = /<ol class=["']?chapter["'>]/;
const CHAPTER_NUMBER = /^\d[\d.]*\.\s+/;

export const mdbook: InventoryReader = {
  isExhaustive: true,
  // index.html is a copy of the first chapter, and print.html concatenates all chapters.
  navigationPages: /^(?:(?:index|print|toc|404)\.html)?$/,

  detect(page) {
    const root = findDeclaredRoot(page, PATH_TO_ROOT);
    if (!root) return undefined;
    if (page.html.includes('toc.html')) return createSource('mdbook', root, 'toc.html');
    // Before 0.4.41, there is no toc.html, and each page contains the table of contents.
    return CHAPTER_LIST.test(page.html) ? createSource('mdbook', root, 'index.html') : undefined;
  },

  async parse({ root }, { url, body }) {
    const html = body.toString();
    const start = html.search(CHAPTER_LIST);
    if (start === -1) throw new InventoryError('it has no <ol class="chapter"> element');
    const end = html.slice(start).search(/<\/(?:nav|body)>/);
    if (end === -1) throw new InventoryError('its table of contents is truncated');
    const { readLinks } = await loadHtmlParser();
    const links = await readLinks(html.slice(start, start + end), url);
    const chapters = links.map(([href, text]) => [href, text.replace(CHAPTER_NUMBER, '')] as const);
    return { entries: createEntries(chapters, root), next: [] };
  },
};
